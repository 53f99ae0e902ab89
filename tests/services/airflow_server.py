"""A real `logpond airflow standalone`, driven through its command line and REST API."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress

import httpx
import psutil

from tests.services.needs import free_port
from tests.support import command, logpond


def wait_for(condition, what, seconds=600):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(1)
    return found


class Airflow:
    def __init__(self, project, process, port, env):
        self.project, self.process, self.env = project, process, env
        self.url = f"http://127.0.0.1:{port}"
        self.api = httpx.Client(base_url=f"{self.url}/api/v2", timeout=120, trust_env=False)
        wait_for(self._log_in, "Airflow to start")
        wait_for(lambda: self.api.get("dags/logpond_daily").is_success, "the DAGs to be parsed")

    @property
    def password(self):
        file = self.project.state_dir / "airflow/simple_auth_manager_passwords.json.generated"
        return json.loads(file.read_text())["admin"]

    def _log_in(self):
        assert self.process.poll() is None, "Airflow stopped"
        with suppress(OSError, ValueError, httpx.TransportError):
            login = {"username": "admin", "password": self.password}
            token = self.api.post(f"{self.url}/auth/token", json=login).json()["access_token"]
            self.api.headers["Authorization"] = f"Bearer {token}"
            return True
        return False

    def command(self, *arguments):
        return logpond(self.project.root, "airflow", *arguments, env=self.env)

    def set_paused(self, dag_id, paused):
        self.api.patch(f"dags/{dag_id}", json={"is_paused": paused}).raise_for_status()

    def ended_runs(self, dag_id, run_type, count=1):
        def ended():
            runs = self.api.get(f"dags/{dag_id}/dagRuns", params={"run_type": run_type}).json()
            done = [run for run in runs["dag_runs"] if run["state"] in ("success", "failed")]
            return len(done) >= count and done

        return wait_for(ended, f"{count} {run_type} run(s) of {dag_id}")

    def ended(self, run):
        """The run as it has ended."""

        def ended():
            now = self.api.get(f"dags/{run['dag_id']}/dagRuns/{run['dag_run_id']}").json()
            return now["state"] in ("success", "failed") and now

        return wait_for(ended, run["dag_run_id"])

    def kill(self, run, task_id):
        """As the kernel does when memory runs out."""

        def pid():
            running = (each for each in self.tasks(run) if each["state"] == "running")
            return next((each["pid"] for each in running if each["task_id"] == task_id), None)

        task = psutil.Process(wait_for(pid, f"{task_id} to run"))
        assert task in self.process.children(recursive=True)
        task.kill()

    def states(self, run):
        return {task["task_id"]: task["state"] for task in self.tasks(run)}

    def tasks(self, run):
        path = f"dags/{run['dag_id']}/dagRuns/{run['dag_run_id']}/taskInstances"
        return self.api.get(path).json()["task_instances"]

    def listening_on(self):
        family = [self.process, *self.process.children(recursive=True)]
        pids = {process.pid for process in family}
        sockets = psutil.net_connections()
        return {each.laddr.ip for each in sockets if each.pid in pids and each.status == "LISTEN"}


@contextmanager
def standalone(project):
    port = free_port()
    env = os.environ | {
        "AIRFLOW__API__PORT": str(port),
        "AIRFLOW__CORE__DAGS_ARE_PAUSED_AT_CREATION": "True",
        "AIRFLOW__DAG_PROCESSOR__MIN_FILE_PROCESS_INTERVAL": "3600",
    }
    with (project.root / "standalone.log").open("w") as log:
        start = command(project.root, "airflow", "standalone")
        process = psutil.Popen(start, env=env, stdout=log, stderr=subprocess.STDOUT)
    try:
        yield Airflow(project, process, port, env)
    finally:
        family = [process, *process.children(recursive=True)]
        process.terminate()
        for survivor in psutil.wait_procs(family, timeout=20)[1]:
            survivor.kill()


@contextmanager
def api_server(project, env):
    """Airflow's API server alone. It yields its address."""
    address = f"http://127.0.0.1:{env['AIRFLOW__API__PORT']}"
    with (project.root / "server.log").open("w") as log:
        start = command(project.root, "airflow", "api-server")
        server = psutil.Popen(start, env=env, stdout=log, stderr=subprocess.STDOUT)

    def answers():
        assert server.poll() is None, "the API server stopped"
        with suppress(httpx.TransportError):
            return httpx.get(f"{address}/api/v2/version", trust_env=False).is_success

    try:
        wait_for(answers, "the API server")
        yield address
    finally:
        server.terminate()
        server.wait()


def client(url, user=None):
    """An HTTP client with the cookie that the browser of `user` would have."""
    http = httpx.Client(base_url=url, timeout=120, trust_env=False)
    if user:
        login = {"username": user, "password": f"{user}-password"}
        http.cookies["_token"] = http.post("/auth/token", json=login).json()["access_token"]
    return http
