//! The command with which a person carries a conversation on in their own terminal.

use std::path::Path;

use sconce_model::agent::ProviderKind;

use crate::{Cli, drivers};

/// For a POSIX shell, or for PowerShell on Windows. `None` where the CLI has no such command.
/// No environment variable is in it.
pub fn terminal_command(cli: &Cli, cwd: &Path, conversation: &str) -> Option<String> {
    let (folder, words) = (cwd.to_str()?, words(cli, conversation)?);
    if cfg!(windows) { Some(for_powershell(folder, &words)) } else { for_posix(folder, &words) }
}

fn words<'a>(cli: &'a Cli, conversation: &'a str) -> Option<Vec<&'a str>> {
    let resume = match cli.kind {
        _ if conversation.starts_with('-') => return None,
        ProviderKind::Claude | ProviderKind::Gemini => "--resume",
        ProviderKind::Codex => "resume",
        ProviderKind::Opencode => "--session",
        ProviderKind::Acp => return None,
    };
    let binary = cli.binary.as_deref().map(str::trim).filter(|binary| !binary.is_empty());
    let mut words = vec![binary.unwrap_or(cli.kind.as_str())];
    words.extend(cli.args.iter().map(String::as_str));
    words.extend([resume, conversation]);
    words.extend(drivers::model(cli).into_iter().flat_map(|model| ["--model", model]));
    Some(words)
}

fn for_posix(folder: &str, words: &[&str]) -> Option<String> {
    let command = shlex::try_join(words.iter().copied()).ok()?;
    Some(format!("cd {} && {command}", shlex::try_quote(folder).ok()?))
}

/// Windows PowerShell has no `&&`, and takes curly quotes for straight ones.
fn for_powershell(folder: &str, words: &[&str]) -> String {
    let quoted = |word: &str| {
        let doubled = "'‘’‚‛".chars().fold(word.to_owned(), |word, c| word.replace(c, &format!("{c}{c}")));
        format!("'{doubled}'")
    };
    let command: Vec<_> = words.iter().copied().map(quoted).collect();
    format!("Set-Location -LiteralPath {}; if ($?) {{ & {} }}", quoted(folder), command.join(" "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(unix)]
    #[test]
    fn a_posix_shell_gets_each_word_as_it_is() {
        let root = tempfile::tempdir().unwrap();
        let odd = "it's $HOME `x` \"{a,b}\" * ! \\ 灯";
        let folder = root.path().canonicalize().unwrap().join(odd);
        std::fs::create_dir(&folder).unwrap();
        let command = for_posix(folder.to_str().unwrap(), &["printf", "%s|", odd, "", "~"]).unwrap();
        let output = std::process::Command::new("sh").args(["-c", &(command + " && pwd")]).output().unwrap();
        assert_eq!(String::from_utf8(output.stdout).unwrap(), format!("{odd}||~|{}\n", folder.display()));
    }

    #[test]
    fn powershell_gets_every_kind_of_quote_doubled() {
        assert_eq!(
            for_powershell(r"C:\Jo’s [a]", &["claude", "it's $x"]),
            r"Set-Location -LiteralPath 'C:\Jo’’s [a]'; if ($?) { & 'claude' 'it''s $x' }"
        );
    }

    #[test]
    fn the_instances_arguments_go_first_and_an_id_never_becomes_a_flag() {
        let (args, model) = (vec!["-c".into(), "a=b".into()], Some("m".into()));
        let cli = Cli { kind: ProviderKind::Codex, args, model, ..Cli::default() };
        assert_eq!(words(&cli, "id").unwrap(), ["codex", "-c", "a=b", "resume", "id", "--model", "m"]);
        assert_eq!(words(&cli, "--yolo"), None);
        assert_eq!(words(&Cli { kind: ProviderKind::Acp, ..cli }, "id"), None);
    }
}
