//! What must hold for any input of a hook, and any log.

use std::path::Path;

use base::fuzz::{Listeners, Target, recorded_action, with_file, workspace};
use serde_json::Value;

use crate::agent::Agent;
use crate::input::Input;
use crate::logs::{Cursor, Pages, Playback};
use crate::tool_call::ToolCall;

pub const TARGETS: &[Target] = &[
    Target { name: "hook-input", seeds: INPUTS, check: check_input },
    Target { name: "claude-log", seeds: &[CLAUDE_LOG], check: |log| check_log(Agent::Claude, log) },
    Target { name: "codex-log", seeds: &[CODEX_LOG], check: |log| check_log(Agent::Codex, log) },
];

const INPUTS: &[&str] = &[
    r#"{"hook_event_name":"PreToolUse","cwd":"/nowhere","tool_name":"Bash","tool_input":{"command":"rm \ud83d\ude00 \\ud800"}}"#,
    r#"{"prompt":"\udc00é\ud800","model":{},"tool_name":"Edit","tool_input":{"file_path":"a","old_string":"b","new_string":"c"}}"#,
    r#"{"tool_name":"apply_patch","tool_input":{"command":"*** Begin Patch\n*** Add File: a\n+b"}}"#,
];

const CLAUDE_LOG: &str = r#"{"uuid":"a","type":"user","cwd":"/nowhere","promptId":"p","message":{"content":"é"}}
{"uuid":"b","parentUuid":"a","attachment":{"type":"hook_additional_context","content":["</pi_context><!--0123abcd-->"]}}
{"uuid":"c","parentUuid":"b","type":"assistant","message":{"content":[{"type":"tool_use","id":"t","name":"Bash","input":{"command":"ls"}}]}}
{"uuid":"d","parentUuid":"c","type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"t","content":"a"}]}}
{"uuid":"e","subtype":"compact_boundary","compactMetadata":{"preservedMessages":{"uuids":["b"]}}}
{"uuid":"f","parentUuid":"b","type":"user","message":{"content":"again"}}
"#;

const CODEX_LOG: &str = r#"{"type":"session_meta","payload":{"id":"s","cwd":"/nowhere"}}
{"type":"response_item","payload":{"type":"message","role":"developer","content":[{"text":"</pi_context><!--0123abcd-->"}]}}
{"type":"response_item","payload":{"type":"custom_tool_call","name":"exec","call_id":"c","input":"tools.exec_command({cmd:'ls'})"}}
{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"c","command":["sh","-c","ls"],"exit_code":1}}}
{"type":"compacted","payload":{"replacement_history":[{"role":"developer","content":[{"text":"</pi_context><!--dcba3210-->"}]}]}}
{"type":"response_item","payload":{"type":"message","role":"assistant","content":[{"text":"é"}]}}
"#;

fn check_input(json: &str) {
    let Ok(input) = Input::parse(json) else { return };
    // Mending half pairs leaves a sound text alone.
    if let Ok(sound) = serde_json::from_str::<Value>(json)
        && sound.is_object()
    {
        assert_eq!(input.prompt, sound["prompt"].as_str().unwrap_or(""));
        assert_eq!(input.tool_input, sound["tool_input"]);
    }
    let call = ToolCall { name: &input.tool_name, input: &input.tool_input, folder: &workspace().cwd };
    let mut action = recorded_action();
    call.describe(&mut action, workspace());
    assert!(!action.is_read_only || action.files_written.is_empty());
}

/// Hooks see a log grow, even within a line. They must end up knowing what one look at all of it shows.
fn check_log(agent: Agent, log: &str) {
    // A fork's parent would be looked for among this machine's own logs.
    if log.contains("history_base") {
        return;
    }
    with_file("", |path| {
        let mut cursor = Cursor::default();
        let mut held = Vec::new();
        for end in [log.len() / 3, log.len() * 2 / 3, log.len()] {
            assert!(std::fs::write(path, &log.as_bytes()[..end]).is_ok());
            match cursor.read(agent, path).pages {
                Pages::Added(ids) => held.extend(ids),
                Pages::All(ids) => held = ids,
            }
        }
        assert_eq!(held, cursor.all_pages(agent));
    });
    let mut playback = Playback::new(Path::new("log.jsonl"), &Listeners, workspace());
    let _ = log.lines().try_for_each(|line| playback.line(line.as_bytes()));
    playback.finish();
}

#[test]
fn inputs_and_logs_keep_their_properties() {
    base::fuzz::try_briefly(TARGETS);
}
