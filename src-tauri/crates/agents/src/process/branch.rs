//! One command under a CLI, for a CLI that reports a background command only by its process id.

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

/// The id comes from a tool's output, which a command can forge. It counts only for a child of the CLI's tree.
pub(crate) struct Branch {
    top: Pid,
    started: u64,
}

impl Branch {
    pub fn find(cli: u32, id: u32) -> Option<Self> {
        let system = snapshot(ProcessesToUpdate::All)?;
        let top = system.process(Pid::from_u32(id)).filter(|_| id != cli)?;
        let branch = Self { top: top.pid(), started: top.start_time() };
        is_under(&system, top, Pid::from_u32(cli)).then_some(branch)
    }

    pub fn is_running(&self) -> bool {
        let system = snapshot(ProcessesToUpdate::Some(&[self.top]));
        let top = system.as_ref().and_then(|system| system.process(self.top));
        top.is_some_and(|top| top.start_time() == self.started && top.status() != ProcessStatus::Zombie)
    }

    pub fn end(&self) {
        let Some(system) = snapshot(ProcessesToUpdate::All).filter(|_| self.is_running()) else { return };
        for process in system.processes().values().filter(|process| is_under(&system, process, self.top)) {
            _ = process.kill();
        }
    }
}

fn snapshot(which: ProcessesToUpdate) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(which, true, ProcessRefreshKind::nothing().without_tasks());
    Some(system)
}

fn is_under(system: &System, process: &Process, top: Pid) -> bool {
    // Windows reuses the id of a dead parent, so a "parent" may be younger, and the chain may loop.
    std::iter::successors(Some(process), |child| {
        system.process(child.parent()?).filter(|parent| parent.start_time() <= child.start_time())
    })
    .take(system.processes().len())
    .any(|ancestor| ancestor.pid() == top)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_a_process_under_the_cli_counts() {
        let sleep = || std::process::Command::new("sleep").arg("900").spawn().unwrap();
        let (mut child, mut sibling, this) = (sleep(), sleep(), std::process::id());
        assert!(Branch::find(sibling.id(), child.id()).is_none());
        assert!(Branch::find(this, this).is_none());

        let branch = Branch::find(this, child.id()).unwrap();
        branch.end();
        child.wait().unwrap();
        assert!(!branch.is_running());
        assert_eq!(sibling.try_wait().unwrap(), None);
        sibling.kill().unwrap();
        sibling.wait().unwrap();
    }
}
