use sconce_model::widget::{Policy, Popups, WidgetMode, WidgetSettings, check_allowlist};
use serde_json::{Value, json};

const SECURE: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
    img-src data:; font-src data:; media-src data:; connect-src 'none'; form-action 'none'; \
    frame-src 'none'; object-src 'none'; base-uri 'none'";

fn policy(global: Value, project: Value) -> Policy {
    let settings = |value| serde_json::from_value::<WidgetSettings>(value).unwrap();
    Policy::of(&settings(global), Some(&settings(project)))
}

#[test]
fn secure_is_the_default_and_reads_nothing_below_the_mode() {
    let open = json!({"img_src": "all", "allow_popups": true, "allowlist": ["a.example"]});
    for global in [json!({}), open, json!({"mode": "wide open"})] {
        let policy = policy(global, json!({"mode": "unsecure"}));
        assert_eq!((policy.csp().as_str(), policy.sandbox()), (SECURE, "allow-scripts"));
        assert!(!policy.admits("a.example", 443));
    }
}

#[test]
fn unsecure_opens_every_directive_to_https() {
    let policy = policy(json!({"mode": "UNSECURE"}), json!({}));
    assert_eq!(
        policy.csp(),
        "default-src 'none'; script-src https: 'unsafe-inline'; style-src 'unsafe-inline'; \
         img-src https: data:; font-src data:; media-src https: data:; connect-src https:; \
         form-action 'none'; frame-src https:; object-src 'none'; base-uri 'none'"
    );
    assert_eq!(policy.sandbox(), "allow-scripts allow-popups allow-popups-to-escape-sandbox");
}

#[test]
fn an_override_replaces_the_policy_and_appends_its_hosts() {
    let policy = policy(
        json!({"mode": "unsecure", "allowlist": ["# maps", "b.example", "x; script-src *"]}),
        json!({"override": true, "mode": "custom", "img_src": "List", "frame_src": "?",
               "allowlist": ["https://a.example", "B.example"]}),
    );
    assert_eq!(policy.csp(), SECURE.replace("img-src", "img-src https://b.example https://a.example"));
    assert!(policy.admits("a.example", 443) && !policy.admits("c.example", 443));
    assert_eq!((policy.mode, policy.popups), (WidgetMode::Custom, Popups::Blocked));
}

#[test]
fn a_list_without_hosts_blocks_and_hosts_without_a_list_are_not_reached() {
    assert_eq!(policy(json!({"mode": "custom", "connect_src": "list"}), json!({})).csp(), SECURE);
    assert!(
        !policy(json!({"mode": "custom", "allowlist": ["a.example"]}), json!({})).admits("a.example", 443)
    );
}

#[test]
fn escaping_popups_imply_popups() {
    let sandbox = |key: &str| policy(json!({"mode": "custom", key: true}), json!({})).sandbox();
    assert_eq!(sandbox("allow_popups"), "allow-scripts allow-popups");
    assert_eq!(sandbox("allow_popup_escape"), "allow-scripts allow-popups allow-popups-to-escape-sandbox");
}

#[test]
fn a_typed_allowlist_is_tidied_or_refused_at_its_first_bad_line() {
    assert_eq!(
        check_allowlist("# maps\r\n\n A.example/\na.example").unwrap(),
        ["# maps", "https://a.example"]
    );
    assert!(check_allowlist("a.example\n*\nhttp://b.example").unwrap_err().message.starts_with("“*”"));
    let many: String = (0..201).map(|n| format!("h{n}.example\n")).collect();
    assert!(check_allowlist(&many).unwrap_err().message.contains("200 lines"));
}
