// The baseline for `audit`: only parses each line of each file, and adds up one field.
import { readdirSync, readFileSync } from "node:fs";

let read = 0;
for (const name of readdirSync(process.argv[2])) {
  for (const line of readFileSync(`${process.argv[2]}/${name}`, "utf8").split("\n"))
    read += line ? (JSON.parse(line).message?.usage?.cacheRead ?? 0) : 0;
}
console.log(read);
