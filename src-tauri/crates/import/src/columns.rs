//! What each of a sheet's columns stands for.

use std::collections::{BTreeMap, HashMap};

use sconce_model::text::{clip, one_line};
use sconce_model::{Error, Result};
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::folded;
use crate::grid::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum ColumnRole {
    Id,
    Title,
    Description,
    Status,
    Assignee,
    Created,
    Updated,
    BlockedBy,
    Blocks,
    Comment,
    Criteria,
    Field,
    Skip,
}

/// All columns of one name: Jira repeats `Labels` and `Comment`.
#[derive(Clone, Debug, PartialEq, Serialize, Type)]
pub struct SheetColumn {
    pub name: String,
    pub role: ColumnRole,
    /// Its first value.
    pub example: String,
    #[serde(skip)]
    pub(crate) places: Vec<usize>,
}

/// Folded, and the likeliest first.
const NAMES: [(ColumnRole, &str); 12] = [
    (ColumnRole::Id, "issuekey workitemkey key id ticketid taskid issueid identifier number # no ref"),
    (
        ColumnRole::Title,
        "title summary subject taskname tasktitle issuetitle tickettitle name task ticket issue",
    ),
    (ColumnRole::Description, "description body details"),
    (ColumnRole::Status, "status state stage column"),
    (ColumnRole::Assignee, "assignee assignees assignedto owner"),
    (ColumnRole::Created, "created createdat createdon createddate datecreated creationdate"),
    (
        ColumnRole::Updated,
        "updated updatedat updatedon updateddate dateupdated lastupdated modified lastmodified",
    ),
    (ColumnRole::BlockedBy, "blockedby dependson dependencies inwardissuelink(blocks)"),
    (ColumnRole::Blocks, "blocks blocking outwardissuelink(blocks)"),
    (ColumnRole::Comment, "comment comments note notes"),
    (ColumnRole::Criteria, "acceptancecriteria customfield(acceptancecriteria)"),
    // Jira's account ids, which serve to name the authors of comments.
    (ColumnRole::Skip, "assigneeid reporterid creatorid watchersid projectleadid"),
];

impl ColumnRole {
    /// With how unlikely a name it is for that role.
    pub(crate) fn of(header: &str) -> Option<(Self, usize)> {
        let header = folded(header);
        let header = header.trim_end_matches([':', '*', '.']);
        NAMES
            .iter()
            .find_map(|(role, names)| Some((*role, names.split(' ').position(|name| name == header)?)))
    }

    fn takes_one_column(self) -> bool {
        matches!(
            self,
            Self::Id | Self::Title | Self::Description | Self::Status | Self::Created | Self::Updated
        )
    }
}

impl SheetColumn {
    pub(crate) fn label(&self) -> &str {
        let custom = self.name.split_once('(').filter(|(kind, _)| folded(kind) == "customfield");
        custom.and_then(|(_, label)| label.strip_suffix(')')).unwrap_or(&self.name)
    }

    pub(crate) fn values<'a>(&'a self, row: &'a Row) -> impl Iterator<Item = &'a str> {
        self.places.iter().map(|place| row.cell(*place)).filter(|value| !value.is_empty())
    }
}

/// A column with neither a name nor a value is left out.
pub(crate) fn matched(
    header: &Row,
    rows: &[Row],
    chosen: &BTreeMap<String, ColumnRole>,
) -> Result<Vec<SheetColumn>> {
    let (mut columns, mut by_name) = (Vec::<SheetColumn>::new(), HashMap::new());
    for place in 0..header.width() {
        let example = rows.iter().map(|row| row.cell(place)).find(|value| !value.is_empty()).unwrap_or("");
        let name = match (header.cell(place), example) {
            ("", "") => continue,
            ("", _) => format!("Column {}", place + 1),
            (name, _) => one_line(name),
        };
        let at = *by_name.entry(folded(&name)).or_insert(columns.len());
        if at == columns.len() {
            let example = clip(&one_line(example), 80);
            columns.push(SheetColumn { name, role: ColumnRole::Field, example, places: Vec::new() });
        }
        columns[at].places.push(place);
    }

    let mut claims = Vec::new();
    for (name, role) in chosen {
        let Some(at) = by_name.get(&folded(name)) else {
            let message =
                format!("The sheet has no column “{}”. It has: {}.", clip(name, 80), listed(&columns));
            return Err(Error::invalid("columns", message));
        };
        claims.push((*at, *role));
    }
    let chosen = claims.len();
    let named = |(at, column): (usize, &SheetColumn)| Some((at, ColumnRole::of(&column.name)?));
    let mut guesses: Vec<_> = columns.iter().enumerate().filter_map(named).collect();
    guesses.retain(|(at, _)| claims.iter().all(|(claimed, _)| claimed != at));
    guesses.sort_by_key(|(_, (_, unlikeliness))| *unlikeliness);
    claims.extend(guesses.into_iter().map(|(at, (role, _))| (at, role)));
    for (turn, (at, role)) in claims.into_iter().enumerate() {
        match columns.iter().find(|column| role.takes_one_column() && column.role == role) {
            None => columns[at].role = role,
            Some(rival) if turn < chosen => {
                let (rival, name) = (&rival.name, &columns[at].name);
                let message = format!("“{rival}” and “{name}” are mapped to the same thing. Choose one.");
                return Err(Error::invalid("columns", message));
            }
            Some(_) => {}
        }
    }
    Ok(columns)
}

pub(crate) fn listed(columns: &[SheetColumn]) -> String {
    clip(&columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", "), 400)
}
