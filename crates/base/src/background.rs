use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

/// Work that goes on between hooks, and ends with the session.
#[derive(Clone, Default)]
pub struct Background {
    cancel: CancellationToken,
    tasks: TaskTracker,
}

impl Background {
    /// Ends with this one, or earlier.
    pub fn child(&self) -> Self {
        Self { cancel: self.cancel.child_token(), tasks: TaskTracker::new() }
    }

    pub fn token(&self) -> &CancellationToken {
        &self.cancel
    }

    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.tasks.spawn(self.cancel.clone().run_until_cancelled_owned(work));
    }

    /// For work that blocks its thread, and has to watch the token itself.
    pub fn spawn_blocking(&self, work: impl FnOnce(&CancellationToken) + Send + 'static) {
        let cancel = self.cancel.clone();
        // By way of a task, since starting a thread takes too long for the host's event loop.
        self.tasks.spawn(async { tokio::task::spawn_blocking(move || work(&cancel)).await });
    }

    pub fn task_count(&self) -> usize {
        self.tasks.len()
    }

    pub fn cancel(&self) {
        self.cancel.cancel();
    }

    /// Resolves when all work has ended, which cancelling brings about within milliseconds.
    pub async fn idle(&self) {
        self.tasks.close();
        self.tasks.wait().await;
        self.tasks.reopen();
    }
}
