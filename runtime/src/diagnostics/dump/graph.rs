//! The control-flow graph as SVG: blocks in ranks from top to bottom, and loops curving back on the left.

use rustc_hash::FxHashMap;
use std::fmt::Write;
use tancho_hir::analysis::Cfg;
use tancho_hir::ir::{Block, Function, Terminator};

const WIDTH: i32 = 44;
const HEIGHT: i32 = 20;
const ACROSS: i32 = 56;
const DOWN: i32 = 44;
const MARGIN: i32 = 44;

pub fn draw(function: &Function, keys_of: impl Fn(Block) -> String) -> String {
    let cfg = Cfg::new(function);
    let corners = location(&cfg);
    let (mut edges, mut nodes) = (String::new(), String::new());
    for &block in &cfg.order {
        let (data, (x, y)) = (&function.blocks[block], corners[&block]);
        for target in data.terminator.successors() {
            edges += &edge((x, y), corners[&target]);
        }
        let class = match data.terminator {
            Terminator::Return(_) => "return",
            Terminator::Exit(..) => "exit",
            _ if data.cold => "cold",
            _ => "",
        };
        _ = writeln!(
            nodes,
            "<g class=\"{class}\" data-keys=\"{}\" transform=\"translate({x} {y})\">\
             <rect width={WIDTH} height={HEIGHT} rx=4 /><text x={} y=14>{block}</text></g>",
            keys_of(block),
            WIDTH / 2
        );
    }
    let (width, height) = corners.values().fold((0, 0), |(w, h), (x, y)| (w.max(x + WIDTH + MARGIN), h.max(y + DOWN)));
    format!(
        "<svg width={width} height={height}><marker id=arrow viewBox=\"0 0 6 6\" refX=6 refY=3 markerWidth=6 \
         markerHeight=6 orient=auto><polygon points=\"0,0 6,3 0,6\" /></marker>\n{edges}{nodes}</svg>"
    )
}

/// The top left corner of each block, which goes one rank below the lowest that leads forward to it.
fn location(cfg: &Cfg) -> FxHashMap<Block, (i32, i32)> {
    let (mut corners, mut next_in_rank) = (FxHashMap::default(), FxHashMap::default());
    for &block in &cfg.order {
        let above = cfg.predecessors[block].iter().filter_map(|it| corners.get(it)).map(|(_, y)| y + DOWN);
        let y = above.max().unwrap_or(HEIGHT / 2);
        let x = next_in_rank.entry(y).and_modify(|x| *x += ACROSS).or_insert(MARGIN);
        corners.insert(block, (*x, y));
    }
    corners
}

fn edge((x, y): (i32, i32), (to_x, to_y): (i32, i32)) -> String {
    // An edge that passes other ranks swings out to one side, so as not to hide behind their blocks.
    let (class, side, swing) = match to_y - y {
        DOWN => return format!("<path d=\"M{} {} L{} {to_y}\" />\n", x + WIDTH / 2, y + HEIGHT, to_x + WIDTH / 2),
        ..=0 => ("back", 0, -MARGIN),
        _ => ("", WIDTH, MARGIN),
    };
    let (x, y, to_x, to_y) = (x + side, y + HEIGHT - 5, to_x + side, to_y + 5);
    format!("<path class=\"{class}\" d=\"M{x} {y} C{} {y} {} {to_y} {to_x} {to_y}\" />\n", x + swing, to_x + swing)
}
