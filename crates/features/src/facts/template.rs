//! `{{datetime}}` and `{{exec:…}}` in an item's content.

use base::placeholder;
use base::wording::{closest, hint};

use super::clock::Form;

/// Also bounds the work on a text full of unclosed commands.
pub const MAX_COMMANDS: usize = 32;

#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Text(String),
    Clock(Form),
    Command(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Template {
    pub pieces: Vec<Piece>,
    pub warnings: Vec<String>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the content has more than {MAX_COMMANDS} commands")]
pub struct TooManyCommands;

impl Template {
    pub fn parse(content: &str) -> Result<Self, TooManyCommands> {
        let mut template = Self::default();
        let (mut rest, mut commands) = (content, 0);
        while let Some(open) = rest.find("{{") {
            template.push_text(&rest[..open]);
            rest = &rest[open..];
            let is_command = placeholder::opens_command(rest);
            commands += usize::from(is_command);
            if commands > MAX_COMMANDS {
                return Err(TooManyCommands);
            }
            let length = placeholder::length(rest);
            match length {
                Some(length) => template.push_placeholder(&rest[..length]),
                None => template.push_text("{"),
            }
            if is_command && length.is_none() {
                template.warnings.push("{{exec: has no closing }}; it is left as typed".into());
            }
            rest = &rest[length.unwrap_or(1)..];
        }
        template.push_text(rest);
        Ok(template)
    }

    pub fn commands(&self) -> impl Iterator<Item = &str> {
        self.pieces
            .iter()
            .filter_map(|piece| if let Piece::Command(line) = piece { Some(line.as_str()) } else { None })
    }

    fn push_text(&mut self, text: &str) {
        match self.pieces.last_mut() {
            Some(Piece::Text(last)) => last.push_str(text),
            _ if text.is_empty() => {}
            _ => self.pieces.push(Piece::Text(text.to_owned())),
        }
    }

    fn push_placeholder(&mut self, typed: &str) {
        let inner = typed[2..typed.len() - 2].trim();
        match inner.split_once(':').unwrap_or((inner, "")) {
            ("exec", command) if !command.is_empty() => {
                self.pieces.push(Piece::Command(command.trim().to_owned()))
            }
            ("datetime", argument) => {
                let form = Form::named(argument);
                if form.is_none() {
                    self.warnings
                        .push(format!("{typed} is not a known form; the full date and time is used"));
                }
                self.pieces.push(Piece::Clock(form.unwrap_or(Form::Full)));
            }
            (name, _) => {
                let meant =
                    closest(name, ["datetime", "exec"]).map(|it| hint(name, [it])).unwrap_or_default();
                self.warnings.push(format!("unknown placeholder {typed} is left as typed{meant}"));
                self.push_text(typed);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn commands_keep_their_braces_and_quotes() {
        for command in [
            "awk '{print $1}' f",
            "echo ${HOME}",
            "git rev-parse @{u}",
            "docker ps --format '{{.Names}}'",
            "grep -c '{' f",
            r#"echo "}} \" }}""#,
            "echo a:b # it's odd",
        ] {
            let pieces = Template::parse(&format!("[{{{{ exec:{command}}}}}]")).unwrap().pieces;
            assert_eq!(
                pieces,
                [Piece::Text("[".into()), Piece::Command(command.into()), Piece::Text("]".into())]
            );
        }
    }

    #[test]
    fn unknown_placeholders_stay_and_are_reported() {
        let template =
            Template::parse("{{HOME}} {{Exec:ls}} {{exec}} {{{datetime:unix}}} {{exec:ls").unwrap();
        let text = |text: &str| Piece::Text(text.into());
        assert_eq!(
            template.pieces,
            [text("{{HOME}} {{Exec:ls}} {{exec}} {"), Piece::Clock(Form::Unix), text("} {{exec:ls")]
        );
        assert_eq!(template.warnings.len(), 4);
    }

    #[test]
    fn commands_are_limited() {
        assert!(Template::parse(&"{{exec:a}}".repeat(MAX_COMMANDS)).is_ok());
        assert_eq!(Template::parse(&"{{exec:'".repeat(100_000)), Err(TooManyCommands));
    }

    proptest! {
        #![proptest_config(base::testing::seeded(512))]

        #[test]
        fn text_without_a_known_placeholder_is_unchanged(content in r#"[{} :'"\\aé\n]{1,40}"#) {
            prop_assert_eq!(Template::parse(&content).unwrap().pieces, [Piece::Text(content)]);
        }

        #[test]
        fn every_command_was_typed_as_it_is(content in r#"(\{\{exec:|\}\}|[{}'"\\é ]){0,24}"#) {
            for command in Template::parse(&content).unwrap().commands() {
                prop_assert!(content.contains(command));
            }
        }
    }
}
