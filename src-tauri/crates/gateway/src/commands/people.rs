use clap::Subcommand;
use sconce_engine::views::PersonRef;
use sconce_model::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Output;
use super::caller::Caller;
use super::output::table;

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum PersonCommand {
    /// List people
    List,
    /// Add a person, with a personal project, and print their id
    Add { name: String },
}

impl PersonCommand {
    pub(super) fn run(self, Caller { engine, actor, .. }: &Caller) -> Result<Output> {
        let record = |person: &PersonRef| json!({ "id": person.id, "name": person.name });
        match self {
            Self::List => {
                let people: Vec<_> = engine.people().list(actor).into_iter().map(|row| row.person).collect();
                let rows = people.iter().map(|person| [person.id.to_string(), person.name.clone()]);
                Output::of(people.iter().map(record).collect::<Vec<_>>(), table(["ID", "NAME"], rows, ""))
            }
            Self::Add { name } => {
                let person = engine.people().add(actor, &name)?;
                Output::of(record(&person), person.id.as_str())
            }
        }
    }
}
