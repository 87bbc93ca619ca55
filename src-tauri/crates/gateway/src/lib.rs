//! Sconce's network face. It translates, and holds no rules.

mod mcp;

use std::io;

use axum::extract::{Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use sconce_engine::Engine;
use tokio::net::TcpListener;

/// Serves on a free loopback port until the runtime ends. Gives the MCP server's URL.
pub async fn listen(engine: Engine) -> io::Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/mcp", listener.local_addr()?);
    let router = axum::Router::new()
        .route_service("/mcp", mcp::service(engine.clone()))
        .route_layer(from_fn_with_state(engine, admit));
    tokio::spawn(async move {
        if let Err(error) = axum::serve(listener, router).await {
            tracing::error!(%error, "the MCP server stopped");
        }
    });
    Ok(url)
}

/// Only a running agent's token gets in, and no web page does. rmcp checks the Host.
async fn admit(
    State(engine): State<Engine>,
    mut request: Request,
    next: Next,
) -> Result<Response, (StatusCode, &'static str)> {
    if request.headers().contains_key(header::ORIGIN) {
        return Err((StatusCode::FORBIDDEN, "Sconce takes no requests from web pages."));
    }
    let authorization = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok());
    let actor = authorization.and_then(|value| engine.agents().actor_for(value.strip_prefix("Bearer ")?));
    let actor = actor.ok_or((StatusCode::UNAUTHORIZED, "The token is missing, or its agent has ended."))?;
    request.extensions_mut().insert(actor);
    Ok(next.run(request).await)
}
