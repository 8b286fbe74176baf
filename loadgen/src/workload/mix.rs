//! Which commands are sent, and how often.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;
use rand::RngExt;

use crate::random::Random;

/// A command whose reply follows from which pairs implement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Command {
    Implements,
    Mimplements,
    Itab,
    Assert,
    Switch,
    Check,
    Implementers,
}

impl Command {
    /// The words before the operands.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Command::Implements => &["IMPLEMENTS"],
            Command::Mimplements => &["MIMPLEMENTS"],
            Command::Itab => &["ITAB"],
            Command::Assert => &["ASSERT", "any"],
            Command::Switch => &["SWITCH"],
            Command::Check => &["CHECK"],
            Command::Implementers => &["IMPLEMENTERS"],
        }
    }

    pub fn takes_type(self) -> bool {
        self != Command::Implementers
    }

    pub fn is_batch(self) -> bool {
        matches!(self, Command::Mimplements | Command::Switch)
    }
}

/// Distinct commands, each with a weight above zero.
#[derive(Clone, Debug)]
pub struct Mix {
    weights: Vec<(Command, u32)>,
    total: u32,
}

impl Mix {
    pub fn default_for(batches: bool) -> Mix {
        let command = if batches { Command::Mimplements } else { Command::Implements };
        Mix { weights: vec![(command, 1)], total: 1 }
    }

    pub fn has_batches(&self) -> bool {
        self.weights.iter().any(|(command, _)| command.is_batch())
    }

    pub fn needs_method_names(&self) -> bool {
        self.has(Command::Itab)
    }

    pub fn has(&self, wanted: Command) -> bool {
        self.weights.iter().any(|&(command, _)| command == wanted)
    }

    #[inline]
    pub fn draw(&self, random: &mut Random) -> Command {
        let mut ticket =
            if self.weights.len() > 1 { random.random_range(0..self.total) } else { 0 };
        let mut index = 0;
        while let Some(rest) = ticket.checked_sub(self.weights[index].1) {
            (ticket, index) = (rest, index + 1);
        }
        self.weights[index].0
    }
}

impl FromStr for Mix {
    type Err = String;

    fn from_str(text: &str) -> Result<Mix, String> {
        let mut weights: Vec<(Command, u32)> = Vec::new();
        for part in text.split(',') {
            let (name, weight) = part.split_once('=').unwrap_or((part, "1"));
            let command = Command::from_str(name.trim(), true).map_err(|_| {
                let names = "implements, mimplements, itab, assert, switch, check or implementers";
                format!("{name:?} is not {names}")
            })?;
            let Ok(weight @ 1..) = weight.trim().parse::<u16>() else {
                return Err(format!("the weight of {name} must be from 1 to {}", u16::MAX));
            };
            if weights.iter().any(|(earlier, _)| *earlier == command) {
                return Err(format!("{name} is named twice"));
            }
            weights.push((command, weight.into()));
        }
        Ok(Mix { total: weights.iter().map(|(_, weight)| weight).sum(), weights })
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |&(command, weight): &(Command, u32)| match self.weights.len() {
            1 => command.words()[0].to_owned(),
            _ => format!("{}={weight}", command.words()[0]),
        };
        out.write_str(&self.weights.iter().map(describe).collect::<Vec<_>>().join(","))
    }
}
