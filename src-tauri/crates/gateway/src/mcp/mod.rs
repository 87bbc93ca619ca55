//! The ticket and note tools, over MCP.

mod notes;
mod results;
mod settings;
mod tickets;
mod tool;

use std::sync::{Arc, LazyLock};

use axum::http::request::Parts;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{ErrorData, RoleServer, ServerHandler};
use sconce_engine::Engine;
use sconce_model::actor::Actor;

use self::tool::{Entry, entry};

static TOOLS: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    vec![
        entry::<tickets::List>(),
        entry::<tickets::Mine>(),
        entry::<tickets::Get>(),
        entry::<tickets::Create>(),
        entry::<tickets::Update>(),
        entry::<tickets::Attach>(),
        entry::<tickets::Detach>(),
        entry::<settings::Get>(),
        entry::<settings::Set>(),
        entry::<tickets::Untracked>(),
        entry::<notes::List>(),
        entry::<notes::Add>(),
        entry::<notes::Update>(),
        entry::<notes::Check>(),
        entry::<notes::Delete>(),
    ]
});

pub(crate) struct Server(Engine);

pub(crate) fn service(engine: Engine) -> StreamableHttpService<Server, LocalSessionManager> {
    let config =
        StreamableHttpServerConfig::default().with_legacy_session_mode(false).with_json_response(true);
    StreamableHttpService::new(move || Ok(Server(engine.clone())), Arc::default(), config)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("sconce", env!("CARGO_PKG_VERSION")))
            .with_instructions(
                "Sconce is the ticket board that this chat shares with people and other agents. A session \
                 is a chat. With no ids, a tool acts on this chat, its ticket and its project.",
            )
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let switched_on = TOOLS.iter().filter(|entry| self.0.settings().check_tool(entry.tool).is_ok());
        Ok(ListToolsResult::with_all_items(switched_on.map(|entry| entry.definition.clone()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let actor =
            context.extensions.get::<Parts>().and_then(|parts| parts.extensions.get::<Actor>()).cloned();
        let actor = actor.ok_or_else(|| ErrorData::invalid_request("The call names no agent.", None))?;
        let entry = TOOLS.iter().find(|entry| entry.definition.name == request.name);
        let entry = entry
            .ok_or_else(|| ErrorData::invalid_params(format!("There is no tool {}.", request.name), None))?;
        let call = move |engine: &Engine| {
            engine.settings().check_tool(entry.tool)?;
            (entry.call)(engine, &actor, request.arguments.unwrap_or_default().into())
        };
        // A refusal is a result, so that the model reads it and can do better.
        Ok(match self.0.blocking(call).await {
            Ok(value) => CallToolResult::structured(value),
            Err(error) => CallToolResult::error(vec![ContentBlock::text(error.message)]),
        }
        .into())
    }
}
