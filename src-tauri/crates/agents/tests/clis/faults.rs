//! A CLI that misbehaves, and a launch that cannot work.

use sconce_agents::{Command, Exit};
use sconce_model::agent::{PermissionMode, ProviderKind};

use crate::rig::Rig;

async fn claude() -> Rig {
    Rig::new(ProviderKind::Claude, PermissionMode::Full).await
}

#[tokio::test]
async fn huge_and_malformed_lines_do_not_end_the_chat() {
    let mut rig = claude().await;
    rig.replace_cli(
        r#"filler() { head -c 20000000 /dev/zero | tr '\0' x; }
        echo 'Welcome!'; echo '{"type":'; printf '\377\376\n[1]\n{"type":"from the future"}\n'
        filler >&2
        echo '{"type":"system","subtype":"init","session_id":"s"}'
        printf '{"type":"stream_event","event":{"delta":{"text":"'; filler; echo '"}}}'
        echo '{"type":"result"}'
        exec "$CLI" "$@""#,
    );
    let mut chat = rig.start();
    chat.outcome().await;
    assert_eq!(chat.texts().concat().len(), 20_000_000);
    assert_eq!(chat.say("Hello").await, "You said: Hello");
    chat.shut_down().await;
}

#[tokio::test]
async fn a_wrong_argument_is_named_and_is_not_taken_for_an_old_cli() {
    let mut rig = claude().await;
    rig.launch.cli.args = vec!["--no-such-flag".into()];
    let sentence = rig.start().failure().await;
    assert!(sentence.starts_with("Claude Code stopped unexpectedly (exit status: 1)"), "{sentence}");
    assert!(sentence.contains("--no-such-flag"), "{sentence}");
}

#[tokio::test]
async fn a_vanished_folder_is_named_and_not_made_again() {
    let rig = claude().await;
    std::fs::remove_dir(&rig.launch.cwd).unwrap();
    assert!(rig.start().failure().await.contains("项目/my demo does not exist"));
    assert!(!rig.launch.cwd.exists());
}

#[tokio::test]
async fn a_conversation_id_never_becomes_a_flag() {
    assert_eq!(claude().await.resume("--version", false).exit().await, Exit::CannotResume);
}

#[tokio::test]
async fn shutdown_is_heard_while_nobody_reads_the_events() {
    let mut rig = claude().await;
    let cli = rig.watched("cli");
    rig.replace_cli(&format!(
        r#"echo $$ > '{}'; echo '{{"type":"system","subtype":"init"}}'
        exec yes '{{"type":"stream_event","event":{{"delta":{{"text":"more"}}}}}}'"#,
        cli.0.display()
    ));
    let chat = rig.start();
    crate::rig::wait_until("the events back up", || chat.agent.events.capacity() == 0).await;
    chat.send(Command::Shutdown);
    cli.ended().await;
}
