// Names the folder of native/ that fits this process. Every start reads it, and CommonJS loads fastest.
const { existsSync, readFileSync } = require("node:fs");

/** `process.report` would also tell, but takes milliseconds. */
function usesMusl() {
  if (process.platform !== "linux") return false;
  const cpu = process.arch === "arm64" ? "aarch64" : "x86_64";
  if (!existsSync(`/lib/ld-musl-${cpu}.so.1`)) return false;
  // A system can have both libraries, and then the one in this process counts.
  try {
    return !/\/libc(\.so\.6|-2\.\d+\.so)/.test(readFileSync("/proc/self/maps", "latin1"));
  } catch {
    return existsSync("/etc/alpine-release");
  }
}

exports.platform = `${process.platform}-${process.arch}${usesMusl() ? "-musl" : ""}`;
