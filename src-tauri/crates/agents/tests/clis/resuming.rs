//! A conversation outlives its process, or the driver says that it cannot.

use sconce_agents::{Event, Exit};
use sconce_model::agent::{PermissionMode, ProviderKind};

use crate::rig::Rig;

on_every_cli!(
    resumes_after_a_kill_with_a_new_prompt_and_follows_a_move,
    an_unknown_conversation_cannot_be_resumed
);

async fn resumes_after_a_kill_with_a_new_prompt_and_follows_a_move(kind: ProviderKind) {
    let mut rig = Rig::new(kind, PermissionMode::Full).await;
    let cli = rig.watch_cli();
    let mut chat = rig.start();
    chat.say("TEXT The word is halyard").await;
    let conversation = chat.conversation();

    let (command, running) = rig.endless_command("tests");
    chat.prompt(&format!("SHELL {command}"));
    running.started().await;
    cli.kill();
    let sentence = chat.failure().await;
    assert!(sentence.contains("stopped unexpectedly (signal: 9 (SIGKILL))"), "{sentence}");
    assert!(!running.is_running());

    rig.launch.system_prompt = "Answer like a ship's cook.".into();
    let mut chat = rig.resume(&conversation, false);
    assert_eq!(chat.say("TEXT Back again").await, "Back again");
    assert_eq!(chat.conversation(), conversation);
    let request = rig.model.last_request();
    assert!(request.mentions("The word is halyard"), "{:#?}", request.messages);
    assert!(request.mentions("a ship's cook"));
    assert!(chat.say("TOOL notes_add {}").await.contains("Note saved."));
    chat.shut_down().await;

    let mut chat = rig.resume(&conversation, false);
    chat.say("TEXT And again").await;
    let request = rig.model.last_request();
    assert!(
        request.mentions("The word is halyard") && request.mentions("Back again"),
        "{:#?}",
        request.messages
    );
    chat.shut_down().await;

    rig.launch.cwd = rig.root.join("another project");
    std::fs::create_dir(&rig.launch.cwd).unwrap();
    let mut chat = rig.resume(&conversation, true);
    let carries_over = matches!(kind, ProviderKind::Claude | ProviderKind::Codex);
    if !carries_over {
        assert_eq!(chat.exit().await, Exit::CannotResume);
        rig.launch.resume = None;
        chat = rig.start();
    }
    let reply = chat.say("SHELL pwd").await;
    assert!(reply.contains(rig.launch.cwd.to_str().unwrap()), "{reply}");
    assert_eq!(rig.model.last_request().mentions("The word is halyard"), carries_over);
    chat.shut_down().await;
}

async fn an_unknown_conversation_cannot_be_resumed(kind: ProviderKind) {
    let mut rig = Rig::new(kind, PermissionMode::Ask).await;
    let mut chat = rig.resume("0b7e3c1a-52d4-4f6e-9a88-3c5d2e1f7a90", false);
    chat.prompt("Hello");
    chat.exit().await;
    assert_eq!(chat.seen, [Event::Exited(Exit::CannotResume)]);
    assert!(rig.model.requests().is_empty());
}
