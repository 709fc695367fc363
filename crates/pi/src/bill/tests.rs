use serde_json::{Value, json};

use super::cause::Cause;
use super::{Charge, Totals, Walk, charges};

/// Dollars for a million tokens of input.
const DEAR: f64 = 10.0;

/// A reply that began in this minute. The model's name starts with `cheap` for a tenth of the price.
fn reply(model: &str, minute: f64, [input, read, write]: [u32; 3]) -> Value {
    let price = if model.starts_with("cheap") { DEAR / 10.0 } else { DEAR } / 1e6;
    let costs = [f64::from(input) * price, f64::from(read) * price / 10.0, f64::from(write) * price * 1.25];
    let cost = json!({ "input": costs[0], "cacheRead": costs[1], "cacheWrite": costs[2], "total": costs.iter().sum::<f64>() });
    let usage = json!({ "input": input, "cacheRead": read, "cacheWrite": write, "cost": cost });
    let message = json!({ "role": "assistant", "provider": "p", "api": "anthropic-messages", "model": model, "timestamp": minute * 6e4, "usage": usage });
    json!({ "type": "message", "message": message })
}

fn for_an_hour(mut reply: Value) -> Value {
    reply["message"]["usage"]["cacheWrite1h"] = reply["message"]["usage"]["cacheWrite"].clone();
    reply
}

fn said(role: &str) -> Value {
    json!({ "type": "message", "message": { "role": role } })
}

fn thinking(level: &str) -> Value {
    json!({ "type": "thinking_level_change", "thinkingLevel": level })
}

fn judged(entries: &[Value]) -> Vec<Charge> {
    let mut walk = Walk::new(&[]);
    for entry in entries {
        walk.follow(&serde_json::from_value(entry.clone()).unwrap(), 200);
    }
    charges(&walk)
}

fn causes(entries: &[Value]) -> Vec<Cause> {
    judged(entries).iter().filter_map(|charge| Some(charge.miss.as_ref()?.cause)).collect()
}

/// Three requests of 10,000, 20,000 and 30,000 tokens, then these entries, then one that reads so much.
fn cause_after(between: &[Value], minute: f64, read: u32) -> Vec<Cause> {
    let mut entries = vec![thinking("low"), said("user")];
    entries.extend([0, 10_000, 20_000].map(|read| reply("m", 0.0, [1, read, 10_000])));
    entries.extend_from_slice(between);
    entries.push(reply("m", minute, [1, read, 31_000 - read]));
    causes(&entries)
}

#[test]
fn the_cause_follows_from_where_the_read_stopped() {
    let section =
        json!({ "type": "message", "message": { "role": "system", "sections": { "skills": "x" } } });
    for (between, minute, read, cause) in [
        (vec![said("user")], 1.0, 0, Cause::PromptChangeOrLoss),
        (vec![said("user")], 1.0, 3_000, Cause::PromptChangeOrLoss),
        (vec![said("toolResult")], 1.0, 0, Cause::CacheLost),
        (vec![said("user")], 1.0, 9_950, Cause::HistoryChange),
        (vec![said("user")], 1.0, 20_000, Cause::HistoryChange),
        (vec![said("user")], 6.0, 10_000, Cause::Expiry),
        (vec![said("toolResult"); 12], 1.0, 9_950, Cause::ManyCalls),
        (vec![said("user")], 1.0, 25_000, Cause::Unknown),
        (vec![said("user")], 6.0, 0, Cause::Expiry),
        (vec![said("user")], 6.0, 20_000, Cause::HistoryChange),
        (vec![section.clone(), said("user")], 1.0, 0, Cause::PromptChange),
        (vec![section, said("user")], 1.0, 20_000, Cause::HistoryChange),
        (vec![thinking("high"), said("user")], 1.0, 0, Cause::ThinkingChange),
        (vec![thinking("high"), thinking("low"), said("user")], 1.0, 0, Cause::PromptChangeOrLoss),
        (vec![thinking("low"), said("user")], 1.0, 0, Cause::Restart),
        (vec![json!({ "type": "context_edit" }), said("user")], 1.0, 10_000, Cause::ContextEdit),
    ] {
        assert_eq!(cause_after(&between, minute, read), [cause], "{between:?} {minute} {read}");
    }
}

#[test]
fn a_cache_lives_from_the_start_of_a_request_or_warming() {
    let at = |minute: u32| format!("1970-01-01T00:{minute:02}:00Z");
    let mut slow = reply("m", 0.0, [1, 0, 10_000]);
    slow["timestamp"] = at(4).into();
    let lost = |minute| reply("m", minute, [1, 0, 10_000]);
    assert_eq!(causes(&[slow, said("user"), lost(6.0)]), [Cause::Expiry]);

    let warming = json!({ "type": "usage", "kind": "cache_warm", "timestamp": at(4) });
    assert_eq!(causes(&[lost(0.0), warming, said("user"), lost(8.0)]), [Cause::PromptChangeOrLoss]);

    let long = [for_an_hour(lost(0.0)), reply("m", 1.0, [1, 10_000, 0]), said("user")];
    assert_eq!(causes(&[&long[..], &[lost(40.0)]].concat()), [Cause::PromptChangeOrLoss]);
    assert_eq!(causes(&[&long[..], &[lost(62.0)]].concat()), [Cause::Expiry]);
}

#[test]
fn what_was_never_cached_cannot_be_missed() {
    assert_eq!(causes(&[reply("m", 0.0, [3_000, 0, 0]), reply("m", 0.0, [1, 0, 5_000])]), []);
    let plain = reply("plain", 0.0, [10_000, 0, 0]);
    assert_eq!(causes(&[reply("m", 0.0, [1, 0, 10_000]), plain.clone(), plain.clone(), plain]), []);
}

#[test]
fn a_miss_costs_what_its_own_model_charges() {
    let entries = [
        reply("m", 0.0, [1, 0, 100_000]),
        reply("m", 0.0, [0, 100_000, 0]),
        reply("cheap", 0.0, [0, 0, 100_000]),
    ];
    let miss = judged(&entries).pop().unwrap().miss.unwrap();
    assert_eq!((miss.cause, format!("{:.2}", miss.dollars)), (Cause::ModelSwitch, "0.11".into()));
}

fn advice(entries: &[Value]) -> Vec<(String, String)> {
    let mut totals = Totals::default();
    judged(entries).iter().for_each(|charge| totals.add(charge));
    let summary = |it: Value| {
        (it["id"].as_str().unwrap().to_owned(), format!("{:.2}", it["savedDollars"].as_f64().unwrap()))
    };
    totals.advice().iter().map(|advice| summary(json!(advice))).collect()
}

#[test]
fn a_long_cache_is_advised_only_if_it_pays_for_its_dearer_writes() {
    let after =
        |minutes: &[f64]| advice(&Vec::from_iter(minutes.iter().map(|at| reply("m", *at, [1, 0, 80_000]))));
    // Three writes at $1.00, or one at $1.60 and two reads at $0.08.
    assert_eq!(after(&[0.0, 10.0, 20.0]), [("long-cache".into(), "1.24".into())]);
    assert_eq!(after(&[0.0, 100.0, 200.0]), []);
}

#[test]
fn compaction_is_advised_only_if_it_pays_for_its_summary() {
    let staying_long = |requests: usize| {
        let mut entries = vec![reply("m", 0.0, [1, 0, 8_000]), reply("m", 0.0, [0, 8_000, 142_000])];
        entries.extend(vec![reply("m", 0.0, [0, 150_000, 0]); requests]);
        advice(&entries)
    };
    // Each later request reads 120,000 tokens fewer, which is $0.12.
    let [few, many] = [10, 20].map(|requests| staying_long(requests)[0].1.parse::<f64>().unwrap());
    assert_eq!(format!("{:.2}", many - few), "1.20");
    let once = [
        reply("m", 0.0, [1, 0, 8_000]),
        reply("m", 0.0, [0, 8_000, 91_000]),
        reply("m", 0.0, [0, 99_000, 2_000]),
    ];
    assert_eq!(advice(&once), []);
}

#[test]
fn no_advice_claims_a_miss_that_another_cause_would_have_made_too() {
    let first = reply("m", 0.0, [1, 0, 80_000]);
    assert_eq!(advice(&[first.clone(), reply("other", 1.0, [1, 0, 80_000])])[0].0, "steady-model");
    assert_eq!(advice(&[first.clone(), reply("other", 900.0, [1, 0, 80_000])]), []);
    let tools =
        json!({ "type": "message", "message": { "role": "system", "toolsAdded": [{ "name": "x" }] } });
    let lost = |minute| reply("m", minute, [1, 0, 80_000]);
    assert_eq!(advice(&[first, tools.clone(), lost(10.0), tools, lost(20.0)]), []);
}

#[test]
fn compaction_cannot_save_what_the_session_dropped_by_itself() {
    let mut entries = vec![reply("m", 0.0, [1, 0, 8_000]), reply("m", 0.0, [0, 8_000, 397_000])];
    entries.extend(vec![reply("m", 0.0, [0, 110_000, 0]); 100]);
    // A hundred requests that read 80,000 tokens fewer save $8.
    let saved: f64 = advice(&entries)[0].1.parse().unwrap();
    assert!((6.0..9.0).contains(&saved), "{saved}");
}

#[test]
fn the_model_is_the_one_that_answered() {
    let served_by = |model: &str| {
        let mut reply = reply("router", 0.0, [1, 0, 10_000]);
        reply["message"]["responseModel"] = model.into();
        reply
    };
    assert_eq!(causes(&[served_by("a"), said("user"), served_by("b")]), [Cause::ModelSwitch]);
}
