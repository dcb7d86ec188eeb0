//! The arena's executor for Dask. `python/_saltern/cluster.py` talks to the scheduler.

use std::path::PathBuf;

use pyo3::{
    exceptions::{PyModuleNotFoundError, PyRuntimeError, PyValueError},
    prelude::*,
};
use saltern_arena::{Error, Executor, Job, SavedBot, Work};

use crate::convert::invalid;

/// Answers `--cluster`.
pub(crate) fn connect(address: &str) -> Result<Box<dyn Executor>, Error> {
    Python::attach(|py| {
        py.import("distributed").map_err(|error| {
            if !error.is_instance_of::<PyModuleNotFoundError>(py) {
                return failure(error);
            }
            let advice = "in Saltern's folder run `pip install '.[cluster]'`";
            Error::Input(format!("--cluster needs Dask: {advice}"))
        })?;
        let module = py.import("_saltern.cluster").map_err(failure)?;
        let cluster = module.call_method1("Cluster", (address,)).map_err(failure)?;
        Ok(Box::new(Dask(cluster.unbind())) as Box<dyn Executor>)
    })
}

struct Dask(Py<PyAny>);

impl Executor for Dask {
    fn execute(&mut self, work: &mut dyn Work) -> Result<(), Error> {
        let outcome = self.play(work);
        outcome.and(self.call("cancel"))
    }
}

impl Dask {
    /// Holds the GIL only for each call, since Dask's client runs on a Python thread of its own.
    fn play(&self, work: &mut dyn Work) -> Result<(), Error> {
        let mut out = 0;
        loop {
            if saltern_referee::is_interrupted() {
                return Err(Error::Interrupted);
            }
            let capacity: usize = self.ask("capacity")?;
            while out < capacity
                && let Some((ticket, job)) = work.take()?
            {
                let archives: Vec<_> = job.saved_bots().map(SavedBot::archive).collect();
                let job = serde_json::to_string(&job)?;
                Python::attach(|py| {
                    self.0.call_method1(py, "submit", (ticket, job, archives)).map(drop)
                })
                .map_err(failure)?;
                out += 1;
            }
            if out == 0 {
                return Ok(());
            }
            for (ticket, worker, played) in self.ask::<Vec<(u64, String, String)>>("collect")? {
                out -= 1;
                let blame = |cause: String| Error::Run(format!("in a game on {worker}: {cause}"));
                let played =
                    serde_json::from_str(&played).map_err(|cause| blame(cause.to_string()))?;
                if work.finish(ticket, played).map_err(|cause| blame(cause.to_string()))?.is_break()
                {
                    return Ok(());
                }
            }
        }
    }

    fn call(&self, method: &str) -> Result<(), Error> {
        Python::attach(|py| self.0.call_method0(py, method).map(drop)).map_err(failure)
    }

    fn ask<T: for<'py> FromPyObjectOwned<'py>>(&self, method: &str) -> Result<T, Error> {
        Python::attach(|py| self.0.bind(py).call_method0(method)?.extract().map_err(Into::into))
            .map_err(failure)
    }
}

impl Drop for Dask {
    fn drop(&mut self) {
        let _ = self.call("close");
    }
}

fn failure(error: PyErr) -> Error {
    Python::attach(|py| {
        let message = error.value(py).to_string();
        if error.is_instance_of::<PyValueError>(py) {
            Error::Input(message)
        } else if error.is_instance_of::<PyRuntimeError>(py) {
            Error::Run(message)
        } else {
            Error::Run(format!("the cluster failed: {error}"))
        }
    })
}

/// A worker's whole task. Both the job and its result are JSON, and `store` has the job's archives.
#[pyfunction]
pub(crate) fn play_job(py: Python<'_>, job: &str, store: PathBuf) -> PyResult<String> {
    let mut job: Job = serde_json::from_str(job).map_err(invalid)?;
    job.use_store(&store);
    let played =
        py.detach(|| job.play()).map_err(|cause| PyRuntimeError::new_err(cause.to_string()))?;
    serde_json::to_string(&played).map_err(invalid)
}
