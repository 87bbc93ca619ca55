use sconce_engine::views::SpaceView;

commands! {
    /// It looks at every file.
    Owner, OpenEnded: space_measure() -> SpaceView = |engine, me| engine.space().measure(me);
    Owner, OpenEnded: space_trash_before_restore(name: String) -> ()
        = |engine, me| engine.space().trash_before_restore(me, &name);
}
