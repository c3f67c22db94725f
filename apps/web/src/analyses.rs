//! Analyses, which are the cluster's jobs, and the cluster itself.

use std::sync::Arc;
use std::time::Duration;

use plywood_client::{Client, Event};
use plywood_game::Record;
use plywood_games::Backend;
use plywood_mesh::ClusterError;
use plywood_present::{describe_certainty, describe_value, job_object, members_object, report_object};
use plywood_proto::{JobId, Request};
use plywood_search::{Aim, Algorithm, Depth, Report};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::Site;
use crate::board::Place;
use crate::problem::{Answer, Problem, elsewhere};

/// A look at a job ends when it has had no news for this long, or has had this much.
const LULL: Duration = Duration::from_millis(50);
const MOST_EVENTS: usize = 400;
const MOST_LISTED: usize = 50;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Limit {
    Seconds(f64),
    Depth(u32),
    Solve,
}

#[derive(Deserialize)]
pub struct Submission {
    #[serde(flatten)]
    place: Place,
    limit: Limit,
    algorithm: String,
    all_moves: bool,
}

async fn ask<T>(site: &Site, call: impl AsyncFnOnce(Client) -> Result<T, ClusterError>) -> Answer<T> {
    Ok(site.config.cluster.ask(call).await?)
}

fn job_id(text: &str) -> Answer<JobId> {
    text.parse().map(JobId).map_err(|_| Problem::missing("analysis"))
}

pub fn algorithms() -> Value {
    Algorithm::all().map(Algorithm::name).collect()
}

pub async fn cluster(site: &Site) -> Answer {
    let (members, queue) = ask(site, async |client| Ok((client.members().await?, client.jobs(true).await?))).await?;
    Ok(members_object(&site.config.cluster.address, &members, &queue))
}

pub async fn list(site: &Site) -> Answer {
    Ok(ask(site, async |client| client.jobs(false).await)
        .await?
        .iter()
        .rev()
        .take(MOST_LISTED)
        .map(job_object)
        .collect())
}

pub async fn submit(site: Arc<Site>, Submission { place, limit, algorithm, all_moves }: Submission) -> Answer {
    let mut request = Request::new(place.game.source());
    (request.position, request.moves) = (place.position, place.moves);
    request.options.algorithm = Algorithm::named(&algorithm).ok_or_else(|| Problem::missing("algorithm"))?;
    request.options.all_moves = all_moves;
    match limit {
        Limit::Solve => request.options.solve = true,
        Limit::Depth(depth) => request.options.limits.depth = Some(Depth::new(depth.max(1))),
        Limit::Seconds(seconds) => {
            let time = Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero());
            request.options.limits.time = Some(time.ok_or_else(|| Problem::input("the time must be above zero"))?);
        }
    }
    let library = site.config.library.clone();
    let request =
        elsewhere(move || request.identify_knowledge(&library).map(|()| request).map_err(Problem::input)).await?;
    let accepted = ask(&site, async move |client| client.submit(&request, Vec::new()).await).await?;
    Ok(json!({ "id": accepted.id }))
}

pub async fn cancel(site: &Site, id: &str) -> Answer {
    let id = job_id(id)?;
    ask(site, async move |client| client.stop(id).await).await.map(|()| json!({}))
}

/// What does not change while a job runs.
pub async fn request(site: &Site, id: &str) -> Answer {
    let id = job_id(id)?;
    let (_, request) = ask(site, async move |client| client.job(id).await).await?;
    let game = json!({ "name": request.source.name, "rules": request.source.text });
    Ok(
        json!({ "game": game, "position": request.position, "moves": request.moves, "algorithm": request.options.algorithm.name() }),
    )
}

/// A job's results so far, and the iterations of the position under way.
pub async fn progress(site: Arc<Site>, id: &str) -> Answer {
    let id = job_id(id)?;
    let look = async move |client: Client| {
        let (job, request) = client.job(id).await?;
        let wanted = plywood_proto::wire::WatchRequest { id: id.0, follow: true, ..Default::default() };
        let (mut stream, mut events) = (client.watch(wanted).await?, Vec::new());
        // The results that the job is known to have are waited for.
        let patience = |count: usize| if count < job.finished as usize { 100 * LULL } else { LULL };
        // A job that has failed ends its stream with the reason, which the job has too.
        let end = |error| if job.failure.is_some() { Ok(None) } else { Err(error) };
        while let Some(event) = timeout(patience(events.len()), stream.next()).await.unwrap_or(Ok(None)).or_else(end)?
            && events.len() < MOST_EVENTS
        {
            events.push(event);
        }
        Ok((job, request, events, client.members().await?.iter().filter(|member| member.is_worker()).count()))
    };
    let (job, request, events, workers) = ask(&site, look).await?;
    elsewhere(move || {
        let (loaded, aim) = (site.config.library.load(&request.source, Backend::Interpreter)?, Aim::of(&request.options));
        let (game, mut results, mut iterations) = (&**loaded.game(), Vec::new(), Vec::new());
        let describe = |report: &Report, record: &Record, interrupted| {
            let mut object = report_object(report, game, record);
            let values = report.moves.iter().map(|verdict| describe_value(verdict, game, aim));
            values.enumerate().for_each(|(place, value)| object["moves"][place]["value"] = value.into());
            object["value"] = describe_value(&report.verdict, game, aim).into();
            object["certainty"] = describe_certainty(report, game, aim, interrupted).into();
            object
        };
        for event in events {
            match event {
                Event::Iteration(report) => {
                    // An iteration does not say which position it is for.
                    iterations.push_mut(describe(&report, &Record::new(game.initial()), false))["position"].take();
                }
                Event::Finished { position, result: Ok(report), interrupted } => {
                    let mut object = describe(&report, &request.entry(position.clone(), &loaded).record(game)?, interrupted);
                    object["start"] = position.text.into();
                    results.push(object);
                }
                Event::Finished { result: Err(error), .. } => results.push(json!({ "error": error.to_string() })),
                _ => {}
            }
        }
        Ok(json!({ "job": job_object(&job), "workers": workers, "results": results, "iterations": Value::from(iterations) }))
    })
    .await
}
