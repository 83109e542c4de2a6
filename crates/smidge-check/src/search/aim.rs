//! Where the pointer goes.

use super::chance::Chance;
use super::hands::Point;
use crate::sights::{Sights, Target, TargetKind};

const MANY_TARGETS: f64 = 8.0;

#[derive(Clone)]
pub enum Aim {
    Anywhere,
    Near(Point),
    Exactly(Point),
    /// At the things that are drawn with this label.
    At(String),
}

impl Aim {
    pub fn new(sights: &Sights, chance: &mut Chance) -> Self {
        match chance.weighted(sights.targets.iter().map(|it| (it, 1.0 / it.alike))) {
            _ if !chance.happens(0.4) => Self::Anywhere,
            Some(target) if chance.happens(0.5) => Self::At(target.label.clone()),
            _ => Self::Near(spot(sights, chance)),
        }
    }

    pub fn point(&self, sights: &Sights, chance: &mut Chance) -> Point {
        let found = match self {
            Self::Anywhere => None,
            Self::Exactly(point) => Some(*point),
            Self::Near((x, y)) => Some(within((x + chance.around(30.0), y + chance.around(30.0)), sights)),
            Self::At(label) => {
                chance.weighted(sights.targets.iter().filter(|it| it.label == *label).map(|it| ((it.x, it.y), 1.0)))
            }
        };
        found.unwrap_or_else(|| spot(sights, chance))
    }
}

/// Something that is drawn, or anywhere. Games put more in the middle than at the edges.
pub fn spot(sights: &Sights, chance: &mut Chance) -> Point {
    // What there is much of is likely to be scenery.
    let weigh = |target: &Target| if target.kind == TargetKind::Shape { 1.0 / target.alike } else { 0.2 };
    // A few targets are soon tried, and tell nothing of a game that draws by WebGL.
    if chance.happens(0.6 * (sights.targets.len() as f64 / MANY_TARGETS).min(1.0).powi(2))
        && let Some(target) = chance.weighted(sights.targets.iter().map(|it| (it, weigh(it))))
    {
        return (target.x, target.y);
    }
    let reach = chance.one_of(&[0.25, 0.5]);
    within((sights.width * (0.5 + chance.around(reach)), sights.height * (0.5 + chance.around(reach))), sights)
}

pub fn within((x, y): Point, sights: &Sights) -> Point {
    (x.min(sights.width - 1.0).max(0.0).round(), y.min(sights.height - 1.0).max(0.0).round())
}
