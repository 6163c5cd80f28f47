//! The addresses of buffers, which a kernel finds in its push constants or in another buffer.

use super::{Dispatch, Slot};

/// Has a device write the address of a buffer, as 8 bytes, for the length of a run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Address {
    /// `None` for the push constants.
    holder: Option<Slot>,
    offset: usize,
    pub(super) target: Slot,
}

impl Address {
    /// That of the buffer at `target`, at this byte of the push constants. No binding need use the slot.
    pub fn in_push_constants(offset: usize, target: Slot) -> Address {
        Address { holder: None, offset, target }
    }

    /// That of the buffer at `target`, at this byte of the buffer at `holder`.
    pub fn in_buffer(holder: Slot, offset: usize, target: Slot) -> Address {
        Address { holder: Some(holder), offset, target }
    }

    pub(super) fn check(&self, dispatch: &Dispatch) -> Result<(), String> {
        let size = |slot| {
            let buffer = dispatch.buffers.get(&slot);
            buffer
                .map(|buffer| buffer.len())
                .ok_or_else(|| format!("an address needs a buffer {slot}, but none was given"))
        };
        size(self.target)?;
        let room = self.holder.map_or(Ok(dispatch.push_constants.len()), size)?;
        let holder = self.holder.map_or("the push constants".into(), |slot| format!("buffer {slot}"));
        crate::ensure!(
            self.offset.checked_add(8).is_some_and(|end| end <= room),
            "an address at byte {} does not fit the {room} bytes of {holder}",
            self.offset
        );
        Ok(())
    }
}

impl Dispatch {
    /// Exchanges `bytes` with what is at the place of an address that has been checked.
    fn swap(&mut self, address: Address, bytes: &mut [u8; 8]) {
        let holder = match address.holder {
            Some(slot) => &mut self.buffers.get_mut(&slot).expect("it was checked")[..],
            None => &mut self.push_constants,
        };
        holder[address.offset..][..8].swap_with_slice(bytes);
    }

    /// Runs `work` with the addresses in their places, and then puts back what was there. `address_of` gets the position
    /// of a buffer among all, and its bytes.
    pub(super) fn with_addresses<T>(
        &mut self,
        address_of: impl Fn(usize, &mut [u8]) -> u64,
        work: impl FnOnce(&mut Dispatch) -> T,
    ) -> T {
        let mut saved = Vec::new();
        for address in self.addresses.clone() {
            let target = self.buffers.iter_mut().enumerate().find(|(_, (slot, _))| **slot == address.target);
            let (position, (_, buffer)) = target.expect("it was checked");
            let mut bytes = address_of(position, buffer).to_ne_bytes();
            self.swap(address, &mut bytes);
            saved.push((address, bytes));
        }
        let result = work(self);
        saved.into_iter().rev().for_each(|(address, mut bytes)| self.swap(address, &mut bytes));
        result
    }
}
