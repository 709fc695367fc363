//! Programs that run another command.

use super::arguments::{Arguments, is_among};
use super::words::Word;

/// What a wrapper runs.
pub struct Wrapped {
    pub run: Run,
    /// Where, if not in the current folder.
    pub folder: Option<Word>,
}

pub enum Run {
    Words(Vec<Word>),
    Line(String),
    /// As for `sh -c`, with the words that follow the line.
    Script(String, Vec<Word>),
}

struct Wrapper {
    /// Its name, and perhaps the verb that makes it one.
    names: &'static [&'static str],
    /// Its options that take a value.
    valued: &'static str,
    /// Those of them that name the folder to run in.
    folder: &'static str,
    /// Operands of its own before the command.
    operands: usize,
}

const fn wrapper(names: &'static [&'static str], valued: &'static str) -> Wrapper {
    Wrapper { names, valued, folder: "", operands: 0 }
}

const WRAPPERS: &[Wrapper] = &[
    Wrapper {
        folder: "-D --chdir",
        ..wrapper(&["sudo", "doas"], "-u -g -h -p -C -D -R -T -U --user --group --chdir")
    },
    Wrapper { folder: "-C --chdir", ..wrapper(&["env", "cross-env"], "-u -C --unset --chdir") },
    Wrapper {
        operands: 1,
        ..wrapper(
            &["timeout", "flock", "taskset", "direnv exec", "yarn workspace", "uv tool"],
            "-k -s -w --signal --kill-after",
        )
    },
    wrapper(
        &["time", "command", "builtin", "exec", "nohup", "setsid", "caffeinate", "busybox", "unbuffer"],
        "-a -f -o",
    ),
    wrapper(&["nice", "ionice", "stdbuf", "watch"], "-n -c -i -o -e --adjustment --interval"),
    wrapper(
        &["xargs", "parallel"],
        "-a -d -E -I -L -n -P -s -j --max-args --max-procs --delimiter --arg-file",
    ),
    wrapper(
        &["npx", "pnpx", "bunx", "bun x", "bun run", "npm exec", "npm x"],
        "-p -w --package --workspace --prefix",
    ),
    Wrapper {
        folder: "-C --dir --cwd",
        ..wrapper(
            &["pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx", "yarn run"],
            "-C -F -p --dir --cwd --filter --package",
        )
    },
    Wrapper {
        folder: "--directory",
        ..wrapper(
            &[
                "uv run",
                "uvx",
                "poetry run",
                "pipenv run",
                "pipx run",
                "pdm run",
                "hatch run",
                "rye run",
                "pixi run",
            ],
            "-p -w --python --with --from --spec --project --directory --package --extra --group --env-file",
        )
    },
    wrapper(&["conda run", "mamba run", "micromamba run"], "-n -p --name --prefix --cwd"),
    wrapper(
        &[
            "bundle exec",
            "composer exec",
            "asdf exec",
            "mise exec",
            "mise x",
            "coverage run",
            "corepack",
            "dotenv",
            "dotenvx run",
        ],
        "-e -f -v",
    ),
    wrapper(
        &["node", "tsx", "ruby", "php", "source", "."],
        "-e -p -r -d -I --eval --print --require --import",
    ),
];

const SHELLS: &str = "sh bash zsh dash ksh fish";
const PACKAGE_MANAGERS: &str = "pnpm yarn bun";
/// Verbs of a package manager that are also programs.
const OWN_VERBS: &str = "rm ls install link unlink patch test env exec dlx x";

pub fn is_shell(name: &str) -> bool {
    is_among(name, SHELLS)
}

/// `input` is what it gets on standard input, if that is known.
pub fn wrapped(name: &str, arguments: &[Word], input: Option<&str>) -> Vec<Wrapped> {
    let here = |run| vec![Wrapped { run, folder: None }];
    match name {
        "eval" => {
            here(Run::Line(arguments.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")))
        }
        "python" | "py" => here(Run::Words(of_python(arguments))),
        // It only says where the program is.
        "command" if Arguments::leading(arguments, "").0.has("-v -V") => Vec::new(),
        _ if is_shell(name) => of_shell(arguments, input).map(here).unwrap_or_default(),
        _ => {
            let listed = WRAPPERS.iter().find_map(|wrapper| wrapper.unwrap(name, arguments, input));
            listed.or_else(|| of_package_manager(name, arguments)).into_iter().collect()
        }
    }
}

impl Wrapper {
    fn unwrap(&self, name: &str, arguments: &[Word], input: Option<&str>) -> Option<Wrapped> {
        let verbs = self.names.iter().filter_map(|listed| listed.strip_prefix(name));
        let verbs: Vec<_> =
            verbs.filter(|verb| verb.is_empty() || verb.starts_with(' ')).map(str::trim).collect();
        if verbs.is_empty() {
            return None;
        }
        let (options, mut rest) = Arguments::leading(arguments, self.valued);
        let mut folder = options.values(self.folder).last().cloned();
        if !verbs.contains(&"") {
            let (_, after) = rest.split_first().filter(|(verb, _)| verbs.contains(&verb.text.as_str()))?;
            let (options, after) = Arguments::leading(after, self.valued);
            folder = options.values(self.folder).last().cloned().or(folder);
            rest = after;
        }
        let is_own = |word: &&Word| word.text == "--" || word.text.contains('=');
        let mut words: Vec<Word> = rest.iter().skip(self.operands).skip_while(is_own).cloned().collect();
        if name == "xargs" {
            words = with_input(words, &options, input.unwrap_or(""));
        }
        let run = match &words[..] {
            [line] if line.text.contains(' ') => Run::Line(line.text.clone()),
            _ => Run::Words(words),
        };
        Some(Wrapped { run, folder })
    }
}

fn of_shell(arguments: &[Word], input: Option<&str>) -> Option<Run> {
    let (options, rest) = Arguments::leading(arguments, "-o -O");
    match rest.first() {
        Some(line) if options.has("-c") => Some(Run::Script(line.text.clone(), rest[1..].to_vec())),
        Some(_) => Some(Run::Words(rest.to_vec())),
        None => input.map(|script| Run::Line(script.to_owned())),
    }
}

/// The module or the script, with its arguments.
fn of_python(arguments: &[Word]) -> Vec<Word> {
    if let Some(flag) =
        arguments.iter().take_while(|word| word.text.starts_with('-')).position(|word| word.text == "-m")
    {
        return arguments[flag + 1..].to_vec();
    }
    let (options, rest) = Arguments::leading(arguments, "-c -m -W -X");
    if options.has("-c") { Vec::new() } else { options.values("-m").chain(rest).cloned().collect() }
}

/// Adds the names that `xargs` reads to its command, or puts them where its placeholder is.
fn with_input(mut words: Vec<Word>, options: &Arguments, input: &str) -> Vec<Word> {
    let names = input.split_whitespace().map(|text| Word { is_glob: true, ..Word::known(text) });
    let Some(placeholder) = options.values("-I").next().filter(|word| !word.text.is_empty()) else {
        words.extend(names);
        return words;
    };
    let mut filled = Vec::new();
    for word in words {
        if word.text == placeholder.text {
            filled.extend(names.clone());
        } else {
            filled.push(word.replacing(&placeholder.text, input.split_whitespace().next().unwrap_or("")));
        }
    }
    filled
}

/// These run a package's program without being told `exec`.
fn of_package_manager(name: &str, arguments: &[Word]) -> Option<Wrapped> {
    if !is_among(name, PACKAGE_MANAGERS) {
        return None;
    }
    let (_, rest) = Arguments::leading(arguments, "-C -F --dir --cwd --filter");
    let is_program = !is_among(&rest.first()?.text, OWN_VERBS);
    is_program.then(|| Wrapped { run: Run::Words(rest.to_vec()), folder: None })
}
