use std::collections::BTreeMap;

use sconce_engine::views::{
    Dependents, ImportReport, Overview, PersonRef, PersonRow, ProviderView, SettingEdit,
};
use sconce_model::ids::PersonId;
use sconce_model::provider::{EnvVar, Provider};

commands! {
    Person, Early: overview() -> Overview = |engine, me| engine.views().overview(me);
    Owner: settings_edit(edit: SettingEdit) -> () = |engine, me| engine.settings().edit(me, edit);
    /// Reads the data folder again, after a damaged file was mended by hand.
    Owner: data_reload() -> () = |engine, me| engine.hand_edits().reload(me);

    /// Drafts and filters, which outlive a restart.
    Person, Early: memo_list() -> BTreeMap<String, String> = |engine, me| engine.settings().memos(me);
    /// No value removes the memo. `page` comes back in the topic, so that a page knows its own change.
    Person, Early: memo_set(key: String, value: Option<String>, page: Option<String>) -> ()
        = |engine, me| engine.settings().set_memo(me, key, value, page);

    /// Known people, then assignees whom nobody knows.
    Person, Tickets: person_list() -> Vec<PersonRef> = |engine, me| Ok(engine.people().assignable(me));
    /// What each person has, and so does each id that the data names but nobody has.
    Person: person_belongings() -> Vec<PersonRow> = |engine, me| Ok(engine.people().list(me));
    Owner: person_add(name: String) -> PersonRef = |engine, me| engine.people().add(me, &name);
    /// Renames a person, or names an unknown user.
    Owner: person_name(id: PersonId, name: String) -> () = |engine, me| engine.people().name(me, &id, &name);
    /// Says that an unknown user is the caller.
    Owner: person_claim(id: PersonId) -> () = |engine, me| engine.people().claim(me, &id);

    Person: provider_list() -> Vec<ProviderView> = |engine, me| engine.providers().list(me);
    /// `key` names the instance that this replaces; with none, it is a new one.
    /// With `carries`, a rename also reaches the projects and tickets that name it.
    OwnerWithCommands: provider_save(key: Option<String>, provider: Provider, env: Vec<EnvVar>, carries: Option<bool>) -> String
        = |engine, me| engine.providers().save_and_carry(me, key.as_deref(), provider, env, carries == Some(true));
    Owner: provider_dependents(key: String) -> Dependents = |engine, me| engine.providers().dependents(me, &key);
    Owner: provider_delete(key: String) -> () = |engine, me| engine.providers().delete(me, &key);
    /// Returns at once. Results come as `providers` changes.
    Owner: provider_recheck() -> () = |engine, me| engine.providers().recheck(me);

    /// Wick's usual data folder, if it is there.
    Owner: wick_folder() -> Option<String> = |engine, _| Ok(engine.wick().usual_folder());
    OwnerWithCommands, OpenEnded: wick_import(path: String) -> ImportReport = |engine, me| engine.wick().import(me, &path);
}
