//! The Node binding: JSON in, JSON out. `extension/native.ts` declares its types.

use std::sync::{Arc, LazyLock};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use napi::bindgen_prelude::*;
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi_derive::napi;
use pi::Outbox;
use serde::de::DeserializeOwned;
use tokio::runtime::{Builder, Runtime};

/// Not napi's own, which starts a thread for each core and aborts Pi if it cannot.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(2).enable_time().build().expect("a runtime needs only threads")
});

/// Weak, so that it never keeps Pi's process alive.
type Wake = ThreadsafeFunction<(), (), (), Status, false, true>;

fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::from_reason(error.to_string()))
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|error| Error::from_reason(error.to_string()))
}

#[napi(catch_unwind)]
pub fn manifest() -> Result<String> {
    pi::report_panics();
    LazyLock::force(&RUNTIME);
    to_json(&pi::manifest())
}

#[napi]
pub struct Session {
    session: Arc<pi::Session>,
    outbox: Arc<Outbox>,
}

#[napi]
impl Session {
    #[napi(constructor, catch_unwind)]
    pub fn new(info: String, wake: Wake) -> Result<Self> {
        pi::event_loop::claim_thread();
        let outbox =
            Arc::new(Outbox::new(move || _ = wake.call((), ThreadsafeFunctionCallMode::NonBlocking)));
        Ok(Self { session: Arc::new(pi::Session::new(from_json(&info)?, outbox.clone())), outbox })
    }

    /// Gives the call's result, or a job if it has to wait.
    #[napi(catch_unwind)]
    pub fn begin(&self, call: String) -> Result<Either<String, Job>> {
        let work = Arc::clone(&self.session).handle(from_json(&call)?);
        let mut job = Job(Some(work.map(|it| to_json(&it)).boxed()));
        Ok(job.poll()?.map_or(Either::B(job), Either::A))
    }

    #[napi(catch_unwind)]
    pub fn take_messages(&self) -> Result<Option<String>> {
        let messages = self.outbox.take();
        (!messages.is_empty()).then(|| to_json(&messages)).transpose()
    }

    #[napi(catch_unwind)]
    pub fn answer(&self, id: u32, answer: String) {
        self.outbox.answer(id, from_json(&answer).ok());
    }
}

/// A call that has not given its result yet.
#[napi]
pub struct Job(Option<BoxFuture<'static, Result<String>>>);

#[napi]
impl Job {
    /// Goes on until it would have to wait.
    #[napi(catch_unwind)]
    pub fn poll(&mut self) -> Result<Option<String>> {
        let _runtime = RUNTIME.enter();
        let result = self.0.as_mut().and_then(FutureExt::now_or_never);
        self.0.take_if(|_| result.is_some());
        result.transpose()
    }

    /// Leaves the rest to a worker thread, and gives a promise.
    #[napi(catch_unwind)]
    pub fn finish<'env>(&mut self, env: &'env Env) -> Result<Object<'env>> {
        let rest = self.0.take().ok_or_else(|| Error::from_reason("the job is over"))?;
        let (deferred, promise) = env.create_deferred()?;
        RUNTIME.spawn(rest.map(|result| deferred.resolve(|_| result)));
        Ok(promise)
    }
}
