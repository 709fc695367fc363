// A simulated slow disk for the addon. It needs glibc and a C compiler.
import { execFileSync } from "node:child_process";
import { platform } from "../../bin/platform.cjs";

export const hasSlowDisk = /^linux-[^-]+$/.test(platform);

/** Gives Pi's environment. The sandbox's file `on-event-loop` then lists the file calls that Pi had to wait for. */
export function slowDisk(box) {
  const library = box.path("slow-disk.so");
  execFileSync("cc", ["-shared", "-fPIC", "-o", library, `${import.meta.dirname}/slow-disk.c`, "-ldl"]);
  return { LD_PRELOAD: library, ON_EVENT_LOOP: box.path("on-event-loop") };
}
