//! The champion. `docs/champion.md` explains how it thinks.

mod blur;
mod combat;
mod dropoffs;
mod endgame;
mod ground;
mod inspiration;
mod orders;
mod outlook;
mod parameters;
mod prospects;
mod routes;
mod rules;
mod tasks;
#[cfg(test)]
mod tests;
mod trips;

use saltern_game::{Cell, Command, Direction, Grid, PlayerId, State};
use saltern_models::moves::{Forecaster, MoveModel};
use saltern_tactics::{Nearest, Paths, Rings, Shortlist, Targets, Traffic};

use self::{
    blur::Blur,
    combat::Combat,
    ground::Ground,
    inspiration::Inspiration,
    outlook::Outlook,
    parameters::{Parameters, Style},
    prospects::{Journeys, Prospects},
    rules::Rules,
    tasks::Role,
    trips::Claims,
};
use crate::{
    Bot, Thought, Topic,
    intent::{Intent, along_beelines, thought},
    registry::Design,
    seat::Seat,
};

/// It is late once the share of the halite that is gone and that of the turns add up to this.
const LATE: f32 = 1.4;
/// The turns between two updates of what changes slowly.
const JOURNEYS_EVERY: u32 = 16;
const SITES_EVERY: u32 = 4;
/// How far the estimate of a turn's value moves towards the latest one.
const TURN_VALUE_GAIN: f32 = 0.2;

#[derive(Clone)]
pub(crate) struct Champion {
    me: PlayerId,
    style: Style,
    first_halite: f32,
    tools: Tools,
    mind: Mind,
}

/// Tables that last the game.
#[derive(Clone)]
struct Tools {
    rings: Rings,
    journeys: Journeys,
    drift: Blur,
    control: Blur,
    crowd: Blur,
    area: Blur,
    catchment: Blur,
}

/// What changes from turn to turn.
#[derive(Clone)]
struct Mind {
    forecaster: Forecaster,
    /// Our structures, without and with the planned one.
    homes: Nearest,
    future_homes: Nearest,
    planned: Option<Cell>,
    /// The halite per turn that a ship earns, hauling included.
    turn_value: f32,
    /// One for each ship, by id.
    intents: Vec<Intent<Role>>,
    claims: Claims,
    candidates: Shortlist,
    targets: Targets,
    paths: Paths,
    traffic: Traffic,
}

/// What every part is given.
#[derive(Clone, Copy)]
struct Scene<'a> {
    seat: Seat<'a>,
    style: &'a Style,
    rules: Rules,
    tools: &'a Tools,
}

/// What is known of the position before any ship is given a task.
struct Survey<'a> {
    scene: Scene<'a>,
    outlook: Outlook,
    inspiration: Inspiration,
    combat: Combat,
    halite: Grid<f32>,
}

impl Design for Champion {
    const NAME: &str = "champion";
    const REVISION: u32 = 1;
    const SUMMARY: &str =
        "Saltern's own: forecasts inspiration and enemy moves, and prices all in halite";
    type Parameters = Parameters;

    fn start(parameters: &Parameters, state: &State, me: PlayerId) -> Self {
        let (style, torus, rules) = (parameters.style(state), state.torus(), Rules::of(state));
        let tools = Tools {
            rings: Rings::new(torus),
            journeys: Journeys::new(&style, rules, torus),
            drift: Blur::new(torus, style.drift_decay, 4),
            control: Blur::new(torus, style.control_decay, 7),
            crowd: Blur::new(torus, style.crowd_decay, 5),
            area: Blur::new(torus, style.area_decay, 5),
            catchment: Blur::new(torus, style.site_decay, 7),
        };
        let mind = Mind {
            forecaster: Forecaster::new(MoveModel::shipped(), state, me, style.adaptation),
            homes: Nearest::homes(state, me),
            future_homes: Nearest::homes(state, me),
            planned: None,
            turn_value: rules.usual_turn(),
            intents: Vec::new(),
            claims: Claims::new(torus),
            candidates: Shortlist::new(style.choices),
            targets: Targets::new(torus, style.choices),
            paths: Paths::new(torus),
            traffic: Traffic::default(),
        };
        Self { me, style, first_halite: state.halite_left().max(1) as f32, tools, mind }
    }
}

impl Bot for Champion {
    fn play(&mut self, state: &State) -> Vec<Command> {
        let (seat, mind) = (Seat { state, me: self.me }, &mut self.mind);
        let mined = 1.0 - state.halite_left() as f32 / self.first_halite;
        let style = self.style.at(((mined + seat.progress()) / LATE).clamp(0.0, 1.0));
        let rules = Rules::of(state);
        if state.turn().is_multiple_of(JOURNEYS_EVERY) {
            self.tools.journeys = Journeys::new(&style, rules, state.torus());
        }
        let scene = Scene { seat, style: &style, rules, tools: &self.tools };
        mind.forecaster.follow(state);
        let outlook = Outlook::of(scene);
        let survey = Survey {
            scene,
            outlook,
            inspiration: Inspiration::forecast(scene, &outlook),
            combat: Combat::assess(scene, outlook, &mind.forecaster),
            halite: state.halite().map(|&halite| halite as f32),
        };
        mind.plan_dropoff(&survey);
        let headings = mind.intents.iter().filter(|it| matches!(it.role, Role::Mining { .. }));
        let headings = headings.map(|intent| intent.target);
        let ground = Ground::map(&survey, &mind.future_homes, mind.planned, headings);
        let prospects =
            Prospects { scene, combat: &survey.combat, ground, turn_value: mind.turn_value };
        let homes = mind.appraise_homes(scene, &prospects);
        mind.assign_tasks(scene, &prospects, &homes);
        mind.command(&survey, &prospects, &homes)
    }

    fn thoughts(&self, state: &State) -> Vec<Thought> {
        let planned =
            self.mind.planned.map(|site| thought(site, Topic::Dropoff, "planned dropoff"));
        let threats = self.mind.forecaster.forecasts().flat_map(|(ship, chances)| {
            let likely =
                Direction::ALL.into_iter().zip(chances).filter(|&(_, chance)| chance >= 0.1);
            likely.map(|(way, chance)| {
                let text = format!("ship {} comes here: {:.0}%", ship.id, 100.0 * chance);
                thought(state.torus().step(ship.cell, way), Topic::Danger, text)
            })
        });
        along_beelines(&self.mind.intents, state.torus()).chain(planned).chain(threats).collect()
    }
}

impl Mind {
    fn plan_dropoff(&mut self, survey: &Survey) {
        let seat = survey.scene.seat;
        let standing = seat.player().structures().map(|cell| (cell, 0));
        self.homes.update(standing.clone());
        self.planned = self.planned.filter(|&site| seat.state.structure_at(site).is_none());
        if seat.state.turn().is_multiple_of(SITES_EVERY) {
            self.planned =
                dropoffs::choose_site(survey, &self.homes, self.planned, self.turn_value);
        }
        self.future_homes.update(standing.chain(self.planned.map(|site| (site, 0))));
    }

    /// Each home, the planned one too, with the turns that a trip from it takes for a unit of halite.
    fn appraise_homes(&mut self, scene: Scene, prospects: &Prospects) -> Vec<(Cell, f32)> {
        let homes = scene.seat.player().structures().chain(self.planned);
        let usual = 1.0 / self.turn_value;
        let trips: Vec<_> =
            homes.map(|home| (home, prospects.trip_slowness(home).unwrap_or(usual))).collect();
        let mean = trips.iter().map(|trip| 1.0 / trip.1).sum::<f32>() / trips.len() as f32;
        self.turn_value += TURN_VALUE_GAIN * (mean.max(1.0) - self.turn_value);
        trips
    }
}
