//! Each CLI's own way of counting, turned into what was used since it last reported.

use std::collections::{HashMap, HashSet};

use sconce_model::agent::ProviderKind;
use sconce_model::usage::Usage;
use serde_json::Value;

use crate::text::string;

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

fn sum(values: [&Value; 2]) -> u64 {
    count(values[0]).saturating_add(count(values[1]))
}

/// Claude keeps running totals for each model. Only those include subagents and compacting.
pub(super) struct ClaudeMeter {
    /// `None` while it is not known what a resumed conversation had used.
    totals: Option<HashMap<String, Usage>>,
}

impl ClaudeMeter {
    pub fn new(resuming: bool) -> Self {
        Self { totals: (!resuming).then(HashMap::new) }
    }

    pub fn start_from(&mut self, models: &Value) {
        self.totals = models
            .as_object()
            .map(|models| models.iter().map(|(name, total)| (name.clone(), claude_total(total))).collect());
    }

    pub fn read(&mut self, result: &Value) -> Vec<Usage> {
        let Some(totals) = &mut self.totals else {
            self.start_from(&result["modelUsage"]);
            let own = &result["usage"];
            return vec![Usage {
                input_tokens: sum([&own["input_tokens"], &own["cache_creation_input_tokens"]]),
                cached_tokens: count(&own["cache_read_input_tokens"]),
                output_tokens: count(&own["output_tokens"]),
                cost_usd: None,
            }];
        };
        let growth = |(name, fields): (&String, &Value)| {
            let now = claude_total(fields);
            let before = totals.insert(name.clone(), now).unwrap_or_default();
            // For a model that it has no price for, it uses another model's.
            let cost = now.cost_usd.filter(|_| fields["costBasis"] != "unknown");
            Usage {
                input_tokens: now.input_tokens.saturating_sub(before.input_tokens),
                cached_tokens: now.cached_tokens.saturating_sub(before.cached_tokens),
                output_tokens: now.output_tokens.saturating_sub(before.output_tokens),
                cost_usd: cost.map(|cost| cost - before.cost_usd.unwrap_or(0.0)),
            }
        };
        result["modelUsage"].as_object().into_iter().flatten().map(growth).collect()
    }
}

fn claude_total(fields: &Value) -> Usage {
    Usage {
        input_tokens: sum([&fields["inputTokens"], &fields["cacheCreationInputTokens"]]),
        cached_tokens: count(&fields["cacheReadInputTokens"]),
        output_tokens: count(&fields["outputTokens"]),
        cost_usd: fields["costUSD"].as_f64(),
    }
}

/// Codex reports each model call, but repeats the last one on a resume, an interrupt or an error.
#[derive(Default)]
pub(super) struct CodexMeter {
    totals: HashMap<String, Value>,
    working_threads: HashSet<String>,
}

impl CodexMeter {
    pub fn turn_started(&mut self, params: &Value) {
        self.working_threads.insert(string(&params["threadId"]).into());
    }

    pub fn read(&mut self, params: &Value) -> Option<Usage> {
        let (thread, report) = (string(&params["threadId"]), &params["tokenUsage"]);
        let before = self.totals.insert(thread.into(), report["total"].clone());
        let is_new = self.working_threads.contains(thread) && before.as_ref() != Some(&report["total"]);
        let cached_tokens = count(&report["last"]["cachedInputTokens"]);
        is_new.then(|| Usage {
            input_tokens: count(&report["last"]["inputTokens"]).saturating_sub(cached_tokens),
            cached_tokens,
            output_tokens: count(&report["last"]["outputTokens"]),
            cost_usd: None,
        })
    }
}

/// One model call, as the plugin passes it on.
pub(super) fn opencode_step(step: &Value) -> Usage {
    let tokens = &step["tokens"];
    Usage {
        input_tokens: sum([&tokens["input"], &tokens["cache"]["write"]]),
        cached_tokens: count(&tokens["cache"]["read"]),
        output_tokens: sum([&tokens["output"], &tokens["reasoning"]]),
        cost_usd: step["cost"].as_f64(),
    }
}

/// ACP gives tokens in the reply to a prompt, and cost as a running total.
pub(super) struct AcpMeter {
    kind: ProviderKind,
    /// `None` while it is not known what a resumed conversation had cost.
    cost_before: Option<f64>,
    cost: Option<f64>,
    context_sizes: u64,
}

impl AcpMeter {
    pub fn new(kind: ProviderKind, resuming: bool) -> Self {
        Self { kind, cost_before: (!resuming).then_some(0.0), cost: None, context_sizes: 0 }
    }

    pub fn update(&mut self, update: &Value) {
        self.context_sizes = self.context_sizes.saturating_add(count(&update["used"]));
        if update["cost"]["currency"] == "USD" {
            self.cost = update["cost"]["amount"].as_f64();
        }
    }

    pub fn read(&mut self, reply: &Value) -> Option<Usage> {
        let context_sizes = std::mem::take(&mut self.context_sizes);
        let cost_usd = self.cost.take().and_then(|now| Some(now - self.cost_before.replace(now)?));
        let usage = &reply["usage"];
        match self.kind {
            // Its reply covers only the last model call.
            ProviderKind::Opencode => None,
            // A stopped or failed turn leaves only each call's input and output, as one number.
            ProviderKind::Gemini if usage.is_null() => {
                Some(Usage { input_tokens: context_sizes, ..Usage::default() })
            }
            _ => {
                let input = sum([&usage["inputTokens"], &usage["cachedWriteTokens"]]);
                let cached_tokens = count(&usage["cachedReadTokens"]);
                // Agents differ, and only the total shows it.
                let input_holds_cached =
                    usage["totalTokens"] == sum([&usage["inputTokens"], &usage["outputTokens"]]);
                Some(Usage {
                    input_tokens: input.saturating_sub(if input_holds_cached { cached_tokens } else { 0 }),
                    cached_tokens,
                    output_tokens: sum([&usage["outputTokens"], &usage["thoughtTokens"]]),
                    cost_usd,
                })
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_claude_that_keeps_its_earlier_totals_to_itself_is_not_charged_for_them() {
        let result = |total: u64, cost: f64| json!({"usage": {"input_tokens": 10}, "modelUsage": {"m": {"inputTokens": total, "costUSD": cost}}});
        let used = |cost_usd| [Usage { input_tokens: 10, cost_usd, ..Usage::default() }];
        let mut meter = ClaudeMeter::new(true);
        meter.start_from(&Value::Null);
        assert_eq!(meter.read(&result(500, 5.0)), used(None));
        assert_eq!(meter.read(&result(510, 5.5)), used(Some(0.5)));
    }
}
