//! Writes the ops of a symbol table in parallel, and hands their text on in order as soon as it is there.

use super::{Buffer, Printer};
use crate::ir::{Body, Context, Op, Traits};
use rustc_hash::FxHashMap;
use std::sync::{Mutex, PoisonError};

/// Takes the next piece of the text.
pub(super) type Sink<'a> = dyn Fn(&[u8]) + Sync + 'a;

/// About how many ops make one piece: few enough that its text stays in the cache until it is written.
const OPS_PER_PIECE: usize = 500;
const BYTES_PER_OP: usize = 64;
const MOST_WAITING: usize = 8;

impl Printer<'_> {
    pub(super) fn flush(&mut self) {
        if let Some(sink) = self.sink {
            sink(self.out.as_bytes());
            self.out.truncate(0);
        }
    }

    pub(super) fn table_ops(&mut self, ops: &[Op], context: &Context, sink: &Sink<'_>) {
        let body = self.body;
        let weight = |op: Op| 1 + op.nested(body).map_or(0, Body::weight);
        let (mut pieces, mut start, mut pending) = (Vec::new(), 0, 0);
        for (index, &op) in ops.iter().enumerate() {
            // A large table is divided in its turn.
            if op.has(Traits::SYMBOL_TABLE, body) && weight(op) > 4 * OPS_PER_PIECE {
                pieces.push((&ops[start..index], std::mem::take(&mut pending)));
                self.pieces(std::mem::take(&mut pieces), context, sink);
                self.newline().op(op);
                start = index + 1;
                continue;
            }
            pending += weight(op);
            if pending >= OPS_PER_PIECE {
                pieces.push((&ops[start..=index], std::mem::take(&mut pending)));
                start = index + 1;
            }
        }
        pieces.push((&ops[start..], pending));
        self.pieces(pieces, context, sink);
    }

    /// Each piece comes with its weight.
    fn pieces(&mut self, pieces: Vec<(&[Op], usize)>, context: &Context, sink: &Sink<'_>) {
        let work = pieces.iter().map(|piece| piece.1).sum();
        if context.threads_for(work) == 1 {
            for (ops, _) in pieces {
                ops.iter().for_each(|&op| self.newline().op(op));
                self.flush();
            }
            return;
        }
        self.flush();
        let Printer { options, body, indent, default_dialect, ref names, ref sources, .. } = *self;
        // What a printer has learnt, and the memory of a text that was handed on, serve later pieces.
        let spare = Mutex::new((vec![std::mem::take(&mut self.templates)], Vec::new()));
        let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
        // The number of the piece that is due, and the later ones that are ready.
        let queue = Mutex::new((0, FxHashMap::<usize, Buffer>::default()));
        let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
        let next = || {
            let (due, ready) = &mut *queue();
            ready.remove(due).inspect(|_| *due += 1)
        };
        let hand_on = || {
            for mut text in std::iter::from_fn(next) {
                sink(text.as_bytes());
                text.truncate(0);
                spare().1.push(text);
            }
        };
        let turn = Mutex::new(());
        context.map(pieces.into_iter().enumerate().collect(), work, |(number, (ops, weight))| {
            let (names, sources, context) = (names.clone(), sources.clone(), Some(context));
            let out = spare().1.pop();
            let out = out.unwrap_or_else(|| Buffer::with_capacity(weight.min(4 * OPS_PER_PIECE) * BYTES_PER_OP));
            let mut printer =
                Printer { out, context, options, body, names, indent, default_dialect, sources, ..Printer::plain() };
            printer.templates = spare().0.pop().unwrap_or_default();
            ops.iter().for_each(|&op| printer.newline().op(op));
            spare().0.push(printer.templates);
            queue().1.insert(number, printer.out);
            // While one thread hands pieces on, the others make more, unless the sink has fallen behind.
            let is_behind = queue().1.len() > MOST_WAITING;
            if let Some(_turn) = if is_behind { turn.lock().ok() } else { turn.try_lock().ok() } {
                hand_on();
            }
        });
        hand_on();
    }
}
