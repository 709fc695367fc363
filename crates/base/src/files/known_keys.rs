//! Finds the keys that a type accepts, by offering it an input that holds only the way to them.

use std::cell::Cell;
use std::iter::once;

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, Visitor};

type Keys = &'static [&'static str];

/// Of the object at `path` inside a `T`. Empty where `T` has no struct.
pub fn known_keys<T: DeserializeOwned>(path: &[String]) -> Keys {
    let found = Cell::new(Keys::default());
    let _ = T::deserialize(Probe { path, found: &found });
    found.get()
}

struct Probe<'a> {
    path: &'a [String],
    found: &'a Cell<Keys>,
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (key, path) = self.path.split_first().ok_or_else(|| Error::custom("the path ends here"))?;
        visitor.visit_map(MapDeserializer::new(once((key.as_str(), Probe { path, ..self }))))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: Keys, visitor: V) -> Result<V::Value, Error> {
        if self.path.is_empty() {
            self.found.set(keys);
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let (_, path) = self.path.split_first().ok_or_else(|| Error::custom("the path ends here"))?;
        visitor.visit_seq(SeqDeserializer::new(once(Probe { path, ..self })))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct map enum identifier ignored_any
    }
}

impl IntoDeserializer<'_, Error> for Probe<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
