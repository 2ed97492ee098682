//! The pages of one list as they came. They are read only when an item is looked up, which is rare.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

use bytes::Bytes;

use crate::judge::{Item, List};
use crate::protocol::json;
use crate::trace::Frame;

const MAX_BYTES: usize = 32 << 20;

#[derive(Clone, Default)]
pub struct Listed {
    /// By the cursor that asked for each.
    pages: HashMap<Option<String>, Bytes>,
    bytes: usize,
    pub is_outdated: bool,
    items: OnceCell<HashMap<String, Vec<Item>>>,
}

impl Listed {
    pub fn is_empty(&self) -> bool {
        self.pages.is_empty()
    }

    /// Tells whether the page is news.
    pub fn add_page(this: &mut Rc<Self>, cursor: Option<&str>, page: &Frame) -> bool {
        let cursor = cursor.map(str::to_owned);
        let is_same_as =
            |cursor| this.pages.get(cursor).is_some_and(|it| items_in(it) == items_in(&page.bytes));
        let is_known = is_same_as(&cursor);
        // A server that ignores cursors gives its first page for each, and those must not pile up.
        if (is_known || is_same_as(&None)) && !this.is_outdated {
            return false;
        }
        let this = Rc::make_mut(this);
        // Later pages may have changed along with the first.
        if (cursor.is_none() && !is_known) || this.bytes > MAX_BYTES {
            *this = Self::default();
        }
        this.is_outdated &= cursor.is_some();
        this.bytes += if is_known { 0 } else { page.bytes.len() };
        this.pages.insert(cursor, page.bytes.clone());
        this.items.take();
        true
    }

    pub fn named(&self, list: List, name: &str) -> &[Item] {
        let items = self.items.get_or_init(|| {
            let mut items = HashMap::<_, Vec<_>>::new();
            for page in self.pages.values().map(|bytes| Frame::read(bytes)) {
                for item in json::items(&page.json["result"][list.member()]) {
                    let item = Item::new(list, item);
                    items.entry(item.name.clone()).or_default().push(item);
                }
            }
            items
        });
        items.get(name).map_or(&[], Vec::as_slice)
    }
}

/// The text of a page without its id, as near as can be told without parsing it.
fn items_in(page: &[u8]) -> Option<&[u8]> {
    page.get(memchr::memchr(b'[', page)?..memchr::memrchr(b']', page)?)
}
