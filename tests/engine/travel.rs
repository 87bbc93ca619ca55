//! Whatever happens to chats and tickets, no note is lost, doubled or parted from its chat.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use sconce_engine::views::{ChatEdit, NewTicket, Slice};
use sconce_model::ids::{NoteId, ProjectId, SessionId, TicketKey};

use crate::rig::*;

#[derive(Clone, Copy, Debug)]
enum Move {
    NoteFromChat,
    NoteOnTicket,
    Attach,
    Detach,
    TicketFromChat,
    DeleteTicket { with_chats: bool },
    DeleteChat,
    ChangeProject,
    LeaveProjects,
    DeleteProject,
}

#[derive(Default)]
struct World {
    projects: Vec<ProjectId>,
    tickets: Vec<TicketKey>,
    chats: Vec<SessionId>,
    /// Notes of chats that still exist.
    by_chat: Vec<(NoteId, SessionId)>,
    /// Notes that were written on a ticket, or left there by a deleted chat.
    on_ticket: Vec<(NoteId, TicketKey)>,
}

impl World {
    fn top_up(&mut self, rig: &Rig) {
        while self.projects.len() < 2 {
            self.projects.push(rig.project("p"));
        }
        while self.tickets.len() < 3 {
            self.tickets.push(rig.ticket(&self.projects[self.tickets.len() / 2], "t"));
        }
        while self.chats.len() < 3 {
            self.chats.push(rig.chat(&self.projects[0], "c"));
        }
    }

    fn play(&mut self, rig: &Rig, step: Move, one: usize, other: usize) {
        let (me, chat) = (&rig.me, self.chats[one % self.chats.len()].clone());
        let (ticket, project) =
            (self.tickets[other % self.tickets.len()].clone(), self.projects[other % 2].clone());
        let row = rig.state(&chat).row;
        let current = row.project.clone().zip(row.ticket).map(|(project, id)| TicketKey { project, id });
        match step {
            Move::NoteFromChat => {
                self.by_chat.push((rig.note(&rig.agent(&chat), &of_chat(&chat), "n"), chat))
            }
            Move::NoteOnTicket => self.on_ticket.push((rig.note(me, &of_ticket(&ticket), "n"), ticket)),
            Move::Attach => {
                let attached = rig.tickets().attach(me, &ticket, &chat);
                assert_eq!(attached.is_ok(), row.project == Some(ticket.project));
            }
            Move::Detach => rig.tickets().detach(me, &current.unwrap_or(ticket), &chat).unwrap(),
            Move::TicketFromChat => self.tickets.extend(row.project.map(|project| {
                rig.tickets()
                    .create(me, &project, NewTicket { session: Some(chat), ..Default::default() })
                    .unwrap()
            })),
            Move::DeleteTicket { with_chats } => {
                let on_it: Vec<_> = rig.view(&ticket).chats.into_iter().map(|chat| chat.id).collect();
                rig.deletion().ticket(me, &ticket, with_chats).unwrap();
                self.tickets.retain(|key| *key != ticket);
                self.chats.retain(|chat| !(with_chats && on_it.contains(chat)));
            }
            Move::DeleteChat => {
                rig.deletion().chat(me, &chat).unwrap();
                let left = self.by_chat.iter().filter(|(_, writer)| *writer == chat);
                self.on_ticket.extend(left.filter_map(|(note, _)| Some((note.clone(), current.clone()?))));
                self.chats.retain(|other| *other != chat);
            }
            Move::ChangeProject => rig.edit(&chat, ChatEdit::Project(Some(project))),
            Move::LeaveProjects => rig.edit(&chat, ChatEdit::Project(None)),
            Move::DeleteProject => {
                rig.deletion().project(me, &project).unwrap();
                self.projects.retain(|other| *other != project);
                self.tickets.retain(|key| key.project != project);
            }
        }
        self.by_chat.retain(|(_, chat)| self.chats.contains(chat));
        self.on_ticket.retain(|(_, ticket)| self.tickets.contains(ticket));
    }

    fn check(&self, rig: &Rig) {
        let (mut on_disk, mut listings) = (Vec::new(), BTreeMap::<String, u32>::new());
        for (path, content) in files_in(&rig.data("agents")) {
            if path.parent().unwrap().ends_with("notes") {
                on_disk.push(path.file_stem().unwrap().to_str().unwrap().to_owned());
            } else if path.ends_with("ticket.json") {
                let ticket: serde_json::Value = serde_json::from_slice(&content).unwrap();
                for chat in ticket["sessions"].as_array().into_iter().flatten() {
                    *listings.entry(chat.to_string()).or_default() += 1;
                }
            }
        }
        let of_chats = self.by_chat.iter().map(|(note, chat)| (note, of_chat(chat)));
        let expected: Vec<_> =
            of_chats.chain(self.on_ticket.iter().map(|(note, key)| (note, of_ticket(key)))).collect();
        let mut ids: Vec<_> = expected.iter().map(|(note, _)| note.to_string()).collect();
        ids.sort();
        on_disk.sort();
        assert_eq!(on_disk, ids, "every note is in exactly one place");
        assert!(listings.values().all(|tickets| *tickets == 1), "a chat is on at most one ticket");
        for (note, scope) in expected {
            let seen = rig.notes().list(&rig.me, &scope, Slice::ALL).unwrap().notes;
            assert!(seen.iter().any(|seen| seen.id == *note), "{note} is not visible from {scope:?}");
        }
    }
}

#[test]
fn every_note_stays_in_one_place_where_its_chat_sees_it() {
    let step = prop_oneof![
        5 => Just(Move::NoteFromChat),
        2 => Just(Move::NoteOnTicket),
        6 => Just(Move::Attach),
        2 => Just(Move::Detach),
        1 => Just(Move::TicketFromChat),
        2 => any::<bool>().prop_map(|with_chats| Move::DeleteTicket { with_chats }),
        1 => Just(Move::DeleteChat),
        2 => Just(Move::ChangeProject),
        1 => Just(Move::LeaveProjects),
        1 => Just(Move::DeleteProject),
    ];
    let config = Config { cases: 24, max_shrink_iters: 200, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&prop::collection::vec((step, 0..6usize, 0..12usize), 10..40), |steps| {
        let (mut rig, mut world) = (Rig::new(), World::default());
        for (step, one, other) in steps {
            world.top_up(&rig);
            world.play(&rig, step, one, other);
            world.check(&rig);
        }
        rig.reopen();
        world.check(&rig);
        Ok(())
    });
    outcome.unwrap();
}
