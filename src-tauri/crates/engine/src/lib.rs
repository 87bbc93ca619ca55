pub mod views;
#[derive(Clone)] pub struct Engine;
