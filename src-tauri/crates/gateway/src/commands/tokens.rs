use clap::Subcommand;
use sconce_engine::views::TokenRow;
use sconce_model::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Output;
use super::caller::Caller;
use super::output::{minute, table};

#[derive(Clone, Subcommand, Serialize, Deserialize)]
pub enum TokenCommand {
    /// Print a new token. It is shown only this once
    Create {
        name: String,
        /// Whom it acts as, by id or name [default: the owner]
        #[arg(long)]
        person: Option<String>,
    },
    /// List tokens, with their last use
    List,
    /// Revoke a token, by id or name
    Revoke { token: String },
}

impl TokenCommand {
    pub(super) fn run(self, Caller { engine, actor, .. }: &Caller) -> Result<Output> {
        match self {
            Self::Create { name, person } => {
                let token = engine.api().create_token(actor, &name, person.as_deref())?;
                Output::of(json!({ "token": token }), token)
            }
            Self::List => {
                let tokens = engine.api().status(actor)?.tokens;
                let record = |token: &TokenRow| {
                    json!({
                        "id": token.id, "name": token.name, "person": token.person.id,
                        "created_at": token.created_at, "last_used_at": token.last_used_at,
                    })
                };
                let row = |token: &TokenRow| {
                    let used = token.last_used_at.map_or("never".to_owned(), minute);
                    [
                        token.id.clone(),
                        token.name.clone(),
                        token.person.name.clone(),
                        minute(token.created_at),
                        used,
                    ]
                };
                let text = table(
                    ["ID", "NAME", "ACTS AS", "CREATED", "LAST USED"],
                    tokens.iter().map(row),
                    "No tokens.",
                );
                Output::of(tokens.iter().map(record).collect::<Vec<_>>(), text)
            }
            Self::Revoke { token } => {
                engine.api().revoke_token(actor, token.trim()).and(Output::done("Revoked."))
            }
        }
    }
}
