use sconce_engine::views::{ChannelPatch, ChannelView};
use sconce_model::channel::ChannelKind;
use sconce_model::ids::{ChannelId, PersonId};

commands! {
    channel_list() -> Vec<ChannelView> = |engine, me| engine.channels().list(me);
    channel_add(kind: ChannelKind, values: ChannelPatch) -> ChannelId = |engine, me| engine.channels().add(me, kind, values);
    channel_update(id: ChannelId, patch: ChannelPatch) -> () = |engine, me| engine.channels().update(me, &id, patch);
    channel_remove(id: ChannelId) -> () = |engine, me| engine.channels().remove(me, &id);
    /// Lets a sender in as this person, or else as a new one.
    channel_admit(id: ChannelId, sender: String, person: Option<PersonId>) -> ()
        = |engine, me| engine.channels().admit(me, &id, &sender, person.as_ref());
    /// Takes a sender off the allow-list, or dismisses their knock.
    channel_turn_away(id: ChannelId, sender: String) -> () = |engine, me| engine.channels().turn_away(me, &id, &sender);
}
