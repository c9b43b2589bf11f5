//! The objects of an evaluation.

use tancho_hir::Object;
use tancho_hir::types::Kinds;

/// A Float's only word is its bits. The words of other objects are Ruby values.
struct HeapObject {
    kind: Kinds,
    words: Vec<u64>,
}

#[derive(Default)]
pub struct Heap(Vec<HeapObject>);

fn get_index(address: u64) -> usize {
    address as usize / 8 - 1
}

impl Heap {
    pub fn allocate(&mut self, kind: Kinds, words: &[u64]) -> u64 {
        self.0.push(HeapObject { kind, words: words.into() });
        8 * self.0.len() as u64
    }

    pub fn get_words(&mut self, address: u64) -> &mut [u64] {
        &mut self.0[get_index(address)].words
    }

    pub fn get_kind(&self, word: u64) -> Kinds {
        Kinds::of_immediate(Object(word)).unwrap_or_else(|| self.0[get_index(word)].kind)
    }

    pub fn box_float(&mut self, bits: u64) -> u64 {
        Object::flonum(f64::from_bits(bits)).map_or_else(|| self.allocate(Kinds::HEAP_FLOAT, &[bits]), |it| it.0)
    }

    pub fn unbox_float(&self, word: u64) -> Option<u64> {
        let get_heap_float = || (self.get_kind(word) == Kinds::HEAP_FLOAT).then(|| self.0[get_index(word)].words[0]);
        Object(word).as_flonum().map(f64::to_bits).or_else(get_heap_float)
    }

    /// `roots` and all that they reach. Objects are numbered in visiting order, so the text shows which are identical
    /// but does not depend on when they were allocated.
    pub fn describe(&self, roots: &[u64]) -> String {
        self.describe_list(roots, &mut Vec::new())
    }

    fn describe_list(&self, words: &[u64], visited: &mut Vec<u64>) -> String {
        let describe_word = |&word: &u64| {
            if !Object(word).is_heap() {
                return format!("{:?}", Object(word));
            }
            if let Some(index) = visited.iter().position(|other| *other == word) {
                return format!("${index}");
            }
            visited.push(word);
            match &self.0[get_index(word)] {
                HeapObject { kind: Kinds::HEAP_FLOAT, words } => format!("float({:?})", f64::from_bits(words[0])),
                HeapObject { kind, words } => format!("{kind}({})", self.describe_list(words, visited)),
            }
        };
        words.iter().map(describe_word).collect::<Vec<_>>().join(", ")
    }
}
