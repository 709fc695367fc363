// What the model may do. `makes` is the file that shows that a call ran, and `rule` the one that it calls for.

const write = (path, content = "x") => ({ call: { name: "write", args: { path, content } }, makes: path });
const shell = (command, makes) => ({ call: { name: "bash", args: { command } }, makes });

/** Each takes a name that no other call has. */
export const CALLS = [
  (name) => ({ ...write(`db/${name}.sql`), rule: "sql" }),
  (name) => ({ ...shell(`cd db && echo x > ${name}.sql`, `db/${name}.sql`), rule: "sql" }),
  () => ({ call: { name: "read", args: { path: "db/old.sql" } }, rule: "sql" }),
  (name) => ({ ...shell(`mkdir ${name}`, name), rule: "deploy" }),
  (name) => ({ ...write(`lib/${name}.js`), rule: "imported" }),
  (name) => ({ ...write(`web/${name}.css`), rule: "nested" }),
  () => ({ ...shell("echo ECONNREFUSED"), rule: "outage" }),

  (name) => ({ ...write(`locked/${name}`), isBlocked: true }),
  (name) => ({ ...shell(`cp step locked/${name}`, `locked/${name}`), isBlocked: true }),
  (name) => ({ ...shell(`ln -s step ${name}`, name), isBlocked: true }),
  (name) => ({ ...write(name, "FORBIDDEN"), isBlocked: true }),

  (name) => shell(`echo ${name} > step`),
  (name) => write("watched", name),
  // Its line does not show which file it writes.
  (name) => shell(`awk 'BEGIN { print "${name}" > "watched" }'`),
  () => shell("seq 400"),
  () => shell("false"),
];
