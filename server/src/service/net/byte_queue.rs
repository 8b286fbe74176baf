//! Bytes that a connection has to keep between batches.

/// A queue of bytes that holds no memory while it is empty.
#[derive(Default)]
pub(super) struct ByteQueue {
    bytes: Vec<u8>,
    start: usize,
}

impl ByteQueue {
    #[inline]
    pub(super) fn waiting(&self) -> &[u8] {
        &self.bytes[self.start..]
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.bytes.len() - self.start
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.bytes.is_empty()
    }

    /// The memory in use, which includes consumed bytes that are not yet reclaimed.
    #[inline]
    pub(super) fn held(&self) -> usize {
        self.bytes.len()
    }

    #[inline]
    pub(super) fn push(&mut self, bytes: &[u8]) {
        if bytes.is_empty() {
            return;
        }
        // Moving no more than was consumed keeps the cost linear.
        if self.start >= self.len() {
            self.bytes.drain(..std::mem::take(&mut self.start));
        }
        self.bytes.extend_from_slice(bytes);
    }

    /// Like [`ByteQueue::push`], but with no copy into an empty queue.
    pub(super) fn push_owned(&mut self, bytes: Vec<u8>) {
        if self.is_empty() && !bytes.is_empty() {
            self.bytes = bytes;
        } else {
            self.push(&bytes);
        }
    }

    pub(super) fn consume(&mut self, count: usize) {
        self.start += count;
        if self.start == self.bytes.len() {
            *self = ByteQueue::default();
        }
    }
}
