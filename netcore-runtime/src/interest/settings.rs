//! What a game says about relevancy and scores as a whole.

use std::sync::Arc;
use std::time::Duration;

use super::{GraphNode, ViewDistances};

#[derive(Clone)]
pub(crate) struct InterestSettings {
    /// How long an actor counts as relevant after the rules stop saying so.
    pub(crate) grace: Duration,
    pub(crate) distance_culling: bool,
    pub(crate) view_distances: ViewDistances,
    /// In the order in which they are asked.
    pub(crate) nodes: Vec<Arc<dyn GraphNode>>,
}

impl Default for InterestSettings {
    fn default() -> Self {
        Self {
            grace: Duration::from_secs(5),
            distance_culling: true,
            view_distances: ViewDistances::new(),
            nodes: Vec::new(),
        }
    }
}
