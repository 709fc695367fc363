//! How each language's tools run a package's tests, told from its files.

use base::setup::Inventory;
use serde_json::Value;

use super::paths;

/// A folder that may have tests of its own.
pub struct Package<'a> {
    inventory: &'a Inventory,
    folder: &'a str,
    /// All that lie below it, by their paths from it.
    pub files: Vec<&'a str>,
}

pub struct Toolchain {
    pub name: &'static str,
    /// One of these files shows that it is used. A `*` in front stands for any name.
    manifests: &'static str,
    /// Of its source files.
    pub extensions: &'static str,
    /// Any one of them runs the tests. Without tests there is none.
    pub commands: fn(&Package) -> Vec<String>,
}

const JAVASCRIPT: &str = "js jsx mjs cjs ts tsx mts cts vue svelte astro";
const JVM: &str = "java kt scala groovy";

pub static TOOLCHAINS: [Toolchain; 15] = [
    toolchain("js", "package.json", JAVASCRIPT, node),
    toolchain("deno", "deno.json deno.jsonc", JAVASCRIPT, deno),
    toolchain("rust", "Cargo.toml", "rs", |_| one("cargo test")),
    toolchain("go", "go.mod", "go", |_| one("go test ./...")),
    toolchain("python", PYTHON_MANIFESTS, "py", python),
    toolchain(
        "gradle",
        "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
        JVM,
        |package| one(if package.has("gradlew") { "./gradlew test" } else { "gradle test" }),
    ),
    toolchain("maven", "pom.xml", JVM, |package| {
        one(if package.has("mvnw") { "./mvnw test" } else { "mvn test" })
    }),
    toolchain("sbt", "build.sbt", JVM, |_| one("sbt test")),
    toolchain("dotnet", "*.sln *.slnx *.csproj *.fsproj", "cs fs", |_| one("dotnet test")),
    toolchain("ruby", "Gemfile", "rb", ruby),
    toolchain("php", "composer.json", "php", php),
    toolchain("elixir", "mix.exs", "ex exs", |_| one("mix test")),
    toolchain("swift", "Package.swift", "swift", |package| {
        only_if(package.mentions("Package.swift", "testTarget"), "swift test")
    }),
    toolchain("dart", "pubspec.yaml", "dart", |package| {
        let command =
            if package.mentions("pubspec.yaml", "sdk: flutter") { "flutter test" } else { "dart test" };
        only_if(package.any_file(|file| file.ends_with("_test.dart")), command)
    }),
    toolchain("zig", "build.zig", "zig", |package| {
        only_if(package.mentions("build.zig", "\"test\""), "zig build test")
    }),
];

const PYTHON_MANIFESTS: &str = "pyproject.toml setup.py setup.cfg pytest.ini tox.ini conftest.py Pipfile manage.py \
    requirements.txt requirements-dev.txt requirements-test.txt";

const fn toolchain(
    name: &'static str,
    manifests: &'static str,
    extensions: &'static str,
    commands: fn(&Package) -> Vec<String>,
) -> Toolchain {
    Toolchain { name, manifests, extensions, commands }
}

impl Toolchain {
    pub fn is_manifest(&self, name: &str) -> bool {
        let fits = |listed: &str| listed.strip_prefix('*').map_or(listed == name, |end| name.ends_with(end));
        self.manifests.split_whitespace().any(fits)
    }

    pub fn is_used_by(&self, package: &Package) -> bool {
        package.files.iter().take_while(|file| !file.contains('/')).any(|name| self.is_manifest(name))
    }
}

impl<'a> Package<'a> {
    pub fn new(inventory: &'a Inventory, folder: &'a str) -> Self {
        let prefix = paths::join(folder, "");
        let files = inventory.files.iter().filter_map(|file| file.strip_prefix(&prefix)).collect();
        Self { inventory, folder, files }
    }

    fn has(&self, name: &str) -> bool {
        self.inventory.has(&paths::join(self.folder, name))
    }

    /// A workspace keeps its lock file at the top.
    fn is_locked_by(&self, name: &str) -> bool {
        self.has(name) || self.inventory.has(name)
    }

    fn any_file(&self, test: impl Fn(&str) -> bool) -> bool {
        self.files.iter().any(|file| test(file))
    }

    fn text(&self, name: &str) -> String {
        self.inventory.text(&paths::join(self.folder, name))
    }

    fn mentions(&self, name: &str, words: &str) -> bool {
        self.text(name).contains(words)
    }

    fn json(&self, name: &str) -> Value {
        // Bun and Deno allow comments and trailing commas.
        base::files::json::parse(name.as_ref(), &self.text(name))
            .map(|root| root.to_value())
            .unwrap_or_default()
    }
}

fn one(command: &str) -> Vec<String> {
    vec![command.to_owned()]
}

fn only_if(has_tests: bool, command: &str) -> Vec<String> {
    if has_tests { one(command) } else { Vec::new() }
}

/// The command of a `test` target, which is the project's own way to run all of its tests.
pub fn task_runner(package: &Package) -> Option<&'static str> {
    let any_line = |names: &str, is_target: fn(&str) -> bool| {
        names.split(' ').any(|name| package.text(name).lines().any(is_target))
    };
    if any_line("justfile Justfile .justfile", is_just_recipe) {
        Some("just test")
    } else if any_line("GNUmakefile Makefile makefile", is_make_target) {
        Some("make test")
    } else if any_line("Taskfile.yml Taskfile.yaml", |line| line.trim_end() == "  test:") {
        Some("task test")
    } else {
        None
    }
}

/// The words before the colon of an unindented line that is no comment or assignment.
fn heading(line: &str) -> Vec<&str> {
    match line.split_once(':') {
        Some((words, rest))
            if !line.starts_with([' ', '\t', '#']) && !rest.trim_start_matches(':').starts_with('=') =>
        {
            words.split_whitespace().collect()
        }
        _ => Vec::new(),
    }
}

fn is_make_target(line: &str) -> bool {
    let targets = heading(line);
    targets.contains(&"test") && !targets.iter().any(|word| word.contains('='))
}

/// One with a parameter that must be given cannot be run as it stands.
fn is_just_recipe(line: &str) -> bool {
    let is_optional = |parameter: &&str| parameter.starts_with('*') || parameter.contains('=');
    matches!(&heading(line)[..], ["test" | "@test", parameters @ ..] if parameters.first().is_none_or(is_optional))
}

fn node(package: &Package) -> Vec<String> {
    let manifest = package.json("package.json");
    let manager = node_manager(package, &manifest);
    let is_usable = |name: &&str| manifest["scripts"][name].as_str().is_some_and(runs_tests_once);
    match ["test", "test:run", "test:unit", "test:ci"].into_iter().find(is_usable) {
        Some("test") if manager != "bun" => one(&format!("{manager} test")),
        // `bun test` is bun's own runner, and not the script.
        Some("test") if manifest["scripts"]["test"] == "bun test" => {
            vec!["bun test".into(), "bun run test".into()]
        }
        Some(script) if manager == "npm" || manager == "bun" => one(&format!("{manager} run {script}")),
        Some(script) => vec![format!("{manager} run {script}"), format!("{manager} {script}")],
        None => only_if(manager == "bun" && uses_buns_runner(package), "bun test"),
    }
}

fn uses_buns_runner(package: &Package) -> bool {
    let test = package.files.iter().find(|file| file.contains(".test."));
    test.is_some_and(|file| package.mentions(file, "bun:test"))
}

fn node_manager<'a>(package: &Package, manifest: &'a Value) -> &'a str {
    const BY_FILE: [(&str, &str); 6] = [
        ("pnpm-lock.yaml", "pnpm"),
        ("pnpm-workspace.yaml", "pnpm"),
        ("bun.lock", "bun"),
        ("bun.lockb", "bun"),
        ("yarn.lock", "yarn"),
        ("package-lock.json", "npm"),
    ];
    let declared = manifest["packageManager"].as_str().and_then(|text| text.split('@').next());
    let own = BY_FILE.iter().find(|(file, _)| package.has(file));
    let by_file = own.or_else(|| BY_FILE.iter().find(|(file, _)| package.is_locked_by(file)));
    declared
        .filter(|name| paths::is_among(name, "npm pnpm yarn bun"))
        .or(by_file.map(|(_, name)| *name))
        .unwrap_or("npm")
}

/// Not a placeholder that only prints or exits, nor a watcher that never ends.
fn runs_tests_once(script: &str) -> bool {
    let words = shlex::split(&script.replace(';', " ; ")).unwrap_or_default();
    let mut commands = words.split(|word| paths::is_among(word, "&& || ;"));
    let does_work =
        commands.any(|words| words.first().is_some_and(|it| !paths::is_among(it, "echo exit true false :")));
    does_work && !words.iter().any(|word| paths::is_among(word, "--watch --watchAll watch"))
}

fn deno(package: &Package) -> Vec<String> {
    if package.mentions("deno.json", "\"test\": \"") || package.mentions("deno.jsonc", "\"test\": \"") {
        return one("deno task test");
    }
    only_if(package.any_file(|file| file.contains("_test.") || file.contains(".test.")), "deno test")
}

fn python(package: &Package) -> Vec<String> {
    let is_pytests = |file: &str| paths::is_among(paths::name(file), "pytest.ini conftest.py");
    let is_test = |file: &str| {
        file.ends_with("_test.py") || (paths::name(file).starts_with("test_") && file.ends_with(".py"))
    };
    let uses_pytest = package.any_file(is_pytests)
        || PYTHON_MANIFESTS.split_whitespace().any(|name| package.mentions(name, "pytest"));
    let runner = if package.is_locked_by("uv.lock") || package.mentions("pyproject.toml", "[tool.uv") {
        "uv run "
    } else if package.is_locked_by("poetry.lock") || package.mentions("pyproject.toml", "[tool.poetry") {
        "poetry run "
    } else if package.is_locked_by("pdm.lock") {
        "pdm run "
    } else if package.has("Pipfile") {
        "pipenv run "
    } else {
        ""
    };
    let first_test = package.files.iter().find(|file| is_test(file));
    let command = match first_test {
        _ if uses_pytest => "pytest".to_owned(),
        _ if package.has("manage.py") => "python manage.py test".to_owned(),
        Some(test) if package.mentions(test, "TestCase") && !package.mentions(test, "pytest") => {
            let has_own_folder = test.starts_with("tests/") || test.starts_with("test/");
            let folder = test.split('/').next().filter(|_| has_own_folder);
            format!("python -m unittest discover -s {}", folder.unwrap_or("."))
        }
        Some(_) => "pytest".to_owned(),
        None => return Vec::new(),
    };
    let mut commands = vec![format!("{runner}{command}"), command];
    commands.dedup();
    commands
}

fn ruby(package: &Package) -> Vec<String> {
    if package.any_file(|file| file.ends_with("_spec.rb")) {
        return one("bundle exec rspec");
    }
    let command = if package.has("bin/rails") { "bin/rails test" } else { "bundle exec rake test" };
    only_if(package.any_file(|file| file.starts_with("test/") && file.ends_with(".rb")), command)
}

fn php(package: &Package) -> Vec<String> {
    if !package.json("composer.json")["scripts"]["test"].is_null() {
        return one("composer test");
    }
    only_if(package.has("phpunit.xml") || package.has("phpunit.xml.dist"), "vendor/bin/phpunit")
}
