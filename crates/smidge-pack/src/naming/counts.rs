//! How often each symbol follows each context, with a quick way back from a trial.

#[derive(Clone, Copy, Default)]
pub struct Entry {
    /// Zero in an empty entry.
    check: u32,
    pub times: u32,
    /// For a context: how many different symbols have followed it.
    pub kinds: u32,
}

pub struct Counts {
    entries: Vec<Entry>,
    filled: usize,
    /// What each entry was before the trial touched it.
    undo: Vec<(u32, Entry)>,
    /// How many entries were looked up: the search's measure of its own work.
    pub steps: usize,
}

impl Counts {
    pub fn with_room_for(keys: usize) -> Self {
        Self { entries: vec![Entry::default(); (2 * keys).next_power_of_two()], filled: 0, undo: Vec::new(), steps: 0 }
    }

    /// Entries that have gone back to zero still take up room.
    pub fn is_crowded(&self) -> bool {
        self.filled > self.entries.len() / 2
    }

    pub fn clear(&mut self) {
        self.entries.fill(Entry::default());
        self.filled = 0;
    }

    #[inline]
    pub fn entry(&mut self, key: u64) -> &mut Entry {
        let key = (key ^ key >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let (check, mask) = ((key >> 8) as u32 | 1, self.entries.len() - 1);
        let mut index = (key >> 40) as usize & mask;
        while self.entries[index].check != check && self.entries[index].check != 0 {
            index = (index + 1) & mask;
        }
        let entry = &mut self.entries[index];
        self.undo.push((index as u32, *entry));
        self.steps += 1;
        entry.check = check;
        entry
    }

    pub fn commit(&mut self) {
        self.filled += self.undo.drain(..).filter(|(_, old)| old.check == 0).count();
    }

    pub fn roll_back(&mut self) {
        for (index, old) in self.undo.drain(..).rev() {
            self.entries[index as usize] = old;
        }
    }
}
