//! A program of its own, since the panic hook is the whole process's.

use std::sync::Arc;

use pi_brief_pi::{Answer, Effect, Link, Outbox, Question, Session, report_panics};
use serde_json::{Value, from_value, json};

/// Makes whatever asks it a question panic.
struct Brittle(Arc<Outbox>);

impl Link for Brittle {
    fn tell(&self, effect: Effect) {
        self.0.tell(effect);
    }

    fn ask(&self, _: Question) -> Answer {
        panic!("broken\nbadly")
    }
}

#[tokio::test]
async fn a_panic_on_either_thread_costs_its_call_and_one_notice() {
    let root = tempfile::tempdir().unwrap();
    let (folder, shell) = (root.path(), json!({ "shell": "sh", "args": ["-c"] }));
    let opening = json!({
        "id": "a", "agentDir": folder, "cwd": folder, "configFolder": ".pi", "mode": "rpc", "saved": false,
        "machine": { "platform": "linux", "arch": "x64" }, "shell": shell, "flags": {}, "ancestry": { "hasUi": true, "inheritsMarker": false, "beganInToolCall": false },
        "otherExtensions": { "commands": [], "configured": [], "arguments": [], "packageDir": folder },
    });
    let outbox = Arc::new(Outbox::new(|| {}));
    let session =
        Arc::new(Session::new(from_value(opening).unwrap(), Arc::new(Brittle(Arc::clone(&outbox)))));
    let call = |call: Value| Arc::clone(&session).handle(from_value(call).unwrap());
    let info = json!({ "activeTools": [], "trusted": true });
    let resources = json!({ "registries": { "entries": [], "foreign": [] }, "skills": [] });
    call(json!({ "start": { "info": info, "entries": [], "reason": "startup" } })).await;

    let usual_hook = std::panic::take_hook();
    report_panics();
    let reply = json!({ "provider": "p", "model": "m", "timestamp": 0, "usage": { "input": 1 } });
    let on_the_loop = call(json!({ "usage": { "reply": reply } })).await;
    let command = json!({ "info": info, "name": "suggester", "text": "", "resources": resources });
    let on_a_worker = call(json!({ "command": command })).await;
    let run = json!({ "info": info, "shell": shell, "resources": resources, "prompt": { "sections": {} } });
    let later = call(json!({ "run": run })).await;
    std::panic::set_hook(usual_hook);

    assert_eq!([on_the_loop, on_a_worker], [Value::Null, Value::Null]);
    assert_eq!(later["sections"][0][0], "environment_context");
    let messages = json!(outbox.take()).to_string();
    assert_eq!(messages.matches("internal error").count(), 1, "{messages}");
    assert!(messages.contains("broken badly"), "{messages}");
}
