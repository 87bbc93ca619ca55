//! The ticket and note tools, over MCP.

mod blanks;
mod breakdown;
mod notes;
pub mod relay;
mod results;
mod review;
mod search;
mod settings;
mod tickets;
mod tool;

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use sconce_engine::Engine;
use sconce_model::actor::Actor;
use sconce_model::{Error, Result};
use serde_json::Value;

use self::tool::{Effect, Entry, entry};
use crate::guard;

const INSTRUCTIONS: &str = "Sconce is the ticket board that this chat shares with people and other agents. A \
                            session is a chat. With no ids, a tool acts on this chat, its ticket and its project.";

static TOOLS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    vec![
        entry::<tickets::List>(),
        entry::<tickets::Mine>(),
        entry::<search::Tickets>(),
        entry::<tickets::Get>(),
        entry::<tickets::Create>(),
        entry::<tickets::Update>(),
        entry::<tickets::Attach>(),
        entry::<tickets::Detach>(),
        entry::<settings::Get>(),
        entry::<settings::Set>(),
        entry::<tickets::Untracked>(),
        entry::<notes::List>(),
        entry::<search::Notes>(),
        entry::<notes::Add>(),
        entry::<notes::Update>(),
        entry::<notes::Check>(),
        entry::<notes::Delete>(),
    ]
});

pub(crate) fn switched_on(engine: &Engine) -> Vec<Tool> {
    definitions(engine, |_| true)
}

fn definitions(engine: &Engine, is_wanted: impl Fn(&Entry) -> bool) -> Vec<Tool> {
    let entries =
        TOOLS.iter().filter(|entry| is_wanted(entry) && engine.settings().check_tool(entry.tool).is_ok());
    entries.map(|entry| entry.definition.clone()).collect()
}

pub(crate) fn offered_to(engine: &Engine, actor: &Actor) -> Vec<Tool> {
    let own = if engine.work().is_reviewer(actor) {
        tool::definition::<review::Submit>(review::NAME.to_owned(), Effect::Adds)
    } else if engine.breakdowns().is_planner(actor) {
        tool::definition::<breakdown::Submit>(breakdown::NAME.to_owned(), Effect::Adds)
    } else {
        return switched_on(engine);
    };
    [definitions(engine, |entry| entry.effect == Effect::Reads), vec![own]].concat()
}

fn caller(context: &RequestContext<RoleServer>) -> Result<Actor, ErrorData> {
    let actor = context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Actor>()).cloned();
    actor.ok_or_else(|| ErrorData::invalid_request("The call names no agent.", None))
}

pub(crate) fn run(engine: &Engine, actor: &Actor, name: &str, arguments: Value) -> Result<Value> {
    if name == review::NAME {
        return tool::read::<review::Submit>(arguments)?.run(engine, actor);
    }
    if name == breakdown::NAME {
        return tool::read::<breakdown::Submit>(arguments)?.run(engine, actor);
    }
    let entry = TOOLS.iter().find(|entry| entry.definition.name == name);
    let entry = entry.ok_or_else(|| Error::not_found(format!("There is no tool {name}.")).at("tool"))?;
    engine.settings().check_tool(entry.tool)?;
    (entry.call)(engine, actor, arguments)
}

/// A refusal is a result, so that the model reads it and can do better.
pub fn response(outcome: Result<Value>) -> Result<CallToolResponse, ErrorData> {
    match outcome {
        Ok(value) => Ok(CallToolResult::structured(value).into()),
        Err(error) if error.field.as_deref() == Some("tool") => {
            Err(ErrorData::invalid_params(error.message, None))
        }
        Err(error) => Ok(CallToolResult::error(vec![ContentBlock::text(error.message)]).into()),
    }
}

pub fn info(instructions: impl Into<String>) -> ServerConfig {
    ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
        .with_server_info(Implementation::new("sconce", env!("CARGO_PKG_VERSION")))
        .with_instructions(instructions)
}

pub(crate) fn router(engine: &Engine) -> Router {
    let config =
        StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    let (served, sessions) = (engine.clone(), Arc::<LocalSessionManager>::default());
    let service = StreamableHttpService::new(move || Ok(Server(served.clone())), sessions, config);
    Router::new().route_service("/mcp", service).route_layer(from_fn_with_state(engine.clone(), admit))
}

/// Only a running agent's token gets in. One that was started early is no caller yet, so it can only list the tools.
async fn admit(
    State(engine): State<Engine>,
    mut request: Request,
    next: Next,
) -> Result<Response, (StatusCode, &'static str)> {
    let token = guard::bearer(request.headers());
    // Asked first, since a chat may adopt the process between the two questions.
    if token.is_some_and(|token| engine.early_starts().knows_token(token)) {
        return Ok(next.run(request).await);
    }
    let actor = token.and_then(|token| engine.agents().actor_for(token));
    let actor = actor.ok_or((StatusCode::UNAUTHORIZED, "The token is missing, or its agent has ended."))?;
    request.extensions_mut().insert(actor);
    Ok(next.run(request).await)
}

struct Server(Engine);

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        info(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools =
            caller(&context).map_or_else(|_| switched_on(&self.0), |actor| offered_to(&self.0, &actor));
        Ok(ListToolsResult::with_all_items(tools))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let actor = caller(&context)?;
        let arguments = request.arguments.unwrap_or_default().into();
        response(self.0.blocking(move |engine| run(engine, &actor, &request.name, arguments)).await)
    }
}
