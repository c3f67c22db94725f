//! Measures the costs that the simulator's model charges for, apart from any parallel search.

use std::error::Error;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};
use std::time::{Duration, Instant};

use plywood_game::{Record, Signature};
use plywood_games::{Backend, Registry, Source, load};
use plywood_search::{
    AnalysisId, Audience, BatchId, Machine, Message, Options, PeerId, Place, Processor, Search, TableMessage,
    TableServer, Terms,
};
use plywood_table::{PackedEntry, Table};

type Measured = Result<Duration, Box<dyn Error>>;

const ANALYSIS: AnalysisId = AnalysisId(1);
const SAMPLES: u32 = 5_000;
const BATCH: u32 = 512;

/// One of two processors searches, so its nodes are split as they are in company.
fn check_in() -> Measured {
    let loaded = load(&Source::bundled("othello").ok_or("no game")?, Backend::Compiler)?;
    let (game, knowledge) = (loaded.game(), Registry::default().knowledge(&loaded, None)?.advisor);
    let search = Search::new(game.clone(), knowledge, Record::new(game.initial()), Options::default())?;
    let (mut machine, mut processor) = (Machine::new(PeerId(0), Arc::new(Table::new(16 << 20)?), 2), Processor::new(0));
    let (epoch, mut total) = (Instant::now(), Duration::ZERO);
    machine
        .open(BatchId(0), Terms { user: String::new(), options: *search.options(), processors: None, prepare: None });
    machine.start((BatchId(0), Place(0)), Ok(search), Vec::new(), Duration::ZERO);
    for _ in 0..SAMPLES {
        let now = epoch.elapsed();
        machine.check_in(&mut processor, now);
        std::hint::black_box((machine.take_actions(), machine.deadline(), machine.processor_to_wake()));
        total += epoch.elapsed() - now;
        processor.run();
    }
    Ok(total / SAMPLES)
}

/// Two threads wake each other in turn.
fn wake() -> Duration {
    let (turn, changed, started) = (Mutex::new(0), Condvar::new(), Instant::now());
    let play = |side| {
        for _ in 0..SAMPLES {
            *changed.wait_while(turn.lock().unwrap(), |turn| *turn != side).unwrap() = 1 - side;
            changed.notify_one();
        }
    };
    std::thread::scope(|scope| {
        scope.spawn(|| play(1));
        play(0);
    });
    started.elapsed() / (2 * SAMPLES)
}

/// An entry is packed, goes through a socket, and is unpacked and stored. Each end is charged half.
fn entry() -> Measured {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (mut near, mut far) = (TcpStream::connect(listener.local_addr()?)?, listener.accept()?.0);
    near.set_nodelay(true)?;
    let mut server = TableServer::new(PeerId(0), Arc::new(Table::new(64 << 20)?));
    server.join(ANALYSIS, &Options::default());
    let mut keys = (0..).map(|count| Signature(count).scrambled());
    let mut time_batches = |size: u32| -> Measured {
        let started = Instant::now();
        for _ in 0..SAMPLES {
            let mut bytes: Vec<u8> = keys
                .by_ref()
                .take(size as usize)
                .map(|key| [key.0.to_le_bytes(); 2])
                .collect::<Vec<_>>()
                .as_flattened()
                .as_flattened()
                .to_vec();
            near.write_all(&bytes)?;
            far.read_exact(&mut bytes)?;
            let words = bytes.as_chunks().0.as_chunks().0.iter().map(|pair: &[_; 2]| pair.map(u64::from_le_bytes));
            let entries = words.map(|[key, entry]| (Signature(key), PackedEntry(entry))).collect();
            let batch = TableMessage::Store { entries, audience: Audience::Receiver };
            server.receive(PeerId(1), Message::Table(ANALYSIS, batch), Duration::ZERO);
        }
        Ok(started.elapsed() / SAMPLES)
    };
    Ok(time_batches(1 + BATCH)?.saturating_sub(time_batches(1)?) / (2 * BATCH))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("check-in {:?}, wake {:?}, entry {:?}", check_in()?, wake(), entry()?);
    Ok(())
}
