//! A real process tree on every system, started on Windows through a `.cmd` shim, as npm installs one.

use std::fs;

use serde_json::json;
use tokio::net::TcpListener;

use super::*;

/// Its child leaves the process group, and holds a connection for as long as it lives.
const CLI: &str = r#"
    const hold = `require('net').connect(${process.argv[2]}, '127.0.0.1'); setInterval(() => {}, 1000)`;
    require('child_process').spawn(process.execPath, ['-e', hold], { detached: true, stdio: 'ignore' });
    console.log(JSON.stringify({ given: process.argv.slice(3) }));
    setInterval(() => {}, 1000);
"#;
const PATIENCE: Duration = Duration::from_secs(60);

fn node_in(folder: &Path) -> Invocation {
    fs::write(folder.join("cli.cjs"), CLI).unwrap();
    fs::write(folder.join("shim.cmd"), "@node %*\r\n").unwrap();
    let binary = cfg!(windows).then(|| folder.join("shim").display().to_string()).or(Some("node".into()));
    let needed = ["PATH", "PATHEXT", "SystemRoot"].into_iter();
    let environment = needed.filter_map(|name| Some((name.into(), std::env::var_os(name)?))).collect();
    let cli = Cli { binary, environment, ..Cli::default() };
    Invocation::new(crate::program::locate(&cli).unwrap(), &cli, folder).with_args(["cli.cjs"])
}

#[tokio::test]
async fn a_cli_gets_its_arguments_and_ends_with_its_whole_tree() {
    let folder = tempfile::Builder::new().prefix("my tools ").tempdir().unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    let odd = ["a b", "x&y", "%PATH%", "灯"];

    let mut process = Process::start(&node_in(folder.path()).with_args([port]).with_args(odd)).unwrap();
    assert_eq!(timeout(PATIENCE, process.next()).await.unwrap(), Some(json!({ "given": odd })));
    let (mut held, _) = timeout(PATIENCE, listener.accept()).await.unwrap().unwrap();

    process.end(false).await;
    assert!(timeout(PATIENCE, held.read_u8()).await.expect("the detached child lives on").is_err());
}

#[cfg(windows)]
#[tokio::test]
async fn a_shim_is_not_started_in_a_network_folder() {
    let folder = tempfile::tempdir().unwrap();
    let invocation = Invocation { cwd: r"\\localhost\share\shop".into(), ..node_in(folder.path()) };
    assert!(Process::start(&invocation).err().unwrap().contains("drive letter"));
}
