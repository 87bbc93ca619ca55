use schemars::generate::SchemaSettings;
use serde_json::{Value, json};

use super::ROUTES;

pub(crate) fn document() -> Value {
    let settings = |path: &'static str| {
        SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = path.into())
    };
    // What is optional differs between reading and writing, so each side has its own schemas.
    let mut read = settings("/components/schemas/Inputs/$defs").for_deserialize().into_generator();
    let mut written = settings("/components/schemas").for_serialize().into_generator();
    let content = |schema: Value| json!({ "application/json": { "schema": schema } });
    let error =
        json!({ "type": "object", "required": ["error"], "properties": { "error": { "type": "string" } } });

    let mut paths = json!({});
    for route in ROUTES.iter() {
        let declared = (route.parameters)(&mut read);
        let properties = declared.get("properties").and_then(Value::as_object).into_iter().flatten();
        let parameters = properties.map(|(name, schema)| {
            let in_path = route.path.contains(&format!("{{{name}}}"));
            json!({
                "name": name,
                "in": if in_path { "path" } else { "query" },
                "required": in_path,
                "description": schema["description"].as_str().unwrap_or_default(),
                "schema": { "type": "string" },
            })
        });
        let mut operation = json!({
            "summary": route.summary,
            "operationId": route.summary.to_lowercase().replace("'s", "").replace(' ', "_"),
            "parameters": parameters.collect::<Vec<_>>(),
            "responses": {
                "200": { "description": "Done", "content": content((route.response)(&mut written).into()) },
                "default": { "description": "Refused", "content": content(error.clone()) },
            },
        });
        if let Some(body) = route.body {
            operation["requestBody"] =
                json!({ "required": true, "content": content(body(&mut read).into()) });
        }
        paths[route.path][route.method.as_str().to_lowercase()] = operation;
    }
    let mut schemas = written.take_definitions(true);
    schemas.insert("Inputs".to_owned(), json!({ "$defs": read.take_definitions(true) }));
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Sconce ticket API", "version": env!("CARGO_PKG_VERSION") },
        "servers": [{ "url": "/api" }],
        "security": [{ "token": [] }],
        "paths": paths,
        "components": { "schemas": schemas, "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
    })
}
