//! `sconce mcp`. It never keeps the data folder: each call finds the holder afresh.

use std::path::PathBuf;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use sconce_gateway::commands::tools::ToolCommand;
use sconce_gateway::commands::{Command, Context, Output, Request};
use sconce_gateway::mcp;
use sconce_model::{Error, Result};
use serde_json::Value;

use crate::holder;

struct Tools {
    folder: PathBuf,
    context: Context,
    ticket: Option<String>,
    instructions: String,
}

pub async fn run(folder: PathBuf, context: Context, ticket: Option<String>) -> Result<()> {
    let instructions = "This chat already has Sconce’s tools, so this server lists none.".to_owned();
    let mut tools = Tools { folder, context, ticket, instructions };
    if !tools.is_inside_a_chat() {
        let scope = tools.ask(None).await?.text;
        tools.instructions = format!(
            "Sconce is the ticket board that you share with people and other agents. A session is a chat in \
             Sconce; you are not one. {scope}"
        );
    }
    let failed =
        |cause: String| Error::invalid("stdin", format!("The MCP client did not get through: {cause}."));
    let service = tools.serve(rmcp::transport::stdio()).await.map_err(|error| failed(error.to_string()))?;
    service.waiting().await.map(drop).map_err(|error| failed(error.to_string()))
}

impl Tools {
    fn is_inside_a_chat(&self) -> bool {
        self.context.session.is_some()
    }

    async fn ask(&self, call: Option<(String, Value)>) -> Result<Output> {
        let command = Command::Tools(ToolCommand { ticket: self.ticket.clone(), call });
        holder::run(&self.folder, Request { command, context: self.context.clone() }).await
    }
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        mcp::info(&self.instructions)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        if self.is_inside_a_chat() {
            return Ok(ListToolsResult::with_all_items(Vec::new()));
        }
        let failed = |cause: String| ErrorData::internal_error(cause, None);
        let listed = self.ask(None).await.map_err(|error| failed(error.message))?.value();
        serde_json::from_value(listed)
            .map(ListToolsResult::with_all_items)
            .map_err(|error| failed(error.to_string()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if self.is_inside_a_chat() {
            return Err(ErrorData::invalid_params(self.instructions.clone(), None));
        }
        let call = (request.name.into_owned(), request.arguments.unwrap_or_default().into());
        mcp::response(self.ask(Some(call)).await.map(|output| output.value()))
    }
}
