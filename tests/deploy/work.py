"""A job for each service, on simulated data, with the result that the library gives."""

import json
import secrets
from contextlib import closing

import pandas as pd
import pytest

import orthocast
from orthocast.errors import AuthenticationError, PreconditionError
from orthocast.store.s3 import S3Store
from orthocast.usecases.models import MODEL
from orthocast.wire.channel import Channel
from orthocast_services.services import load_services
from tests import lineages
from tests.records import simulated_records
from tests.servers import eventually
from tests.simulated import experiment

INPUT_BUCKETS = json.dumps({"lims": ["s3://exports"]})


def connect(stack, *, host="gateway", **options):
    """A client in a new project, once the gateway has its routes."""
    address = stack.address(host, 50051)
    key = stack.containers[stack.servers[0]].variables["ORTHOCAST_ADMIN_KEY"]
    defaults = {"project": f"p{secrets.token_hex(6)}", "api_key": key, "patience": 120}
    client = orthocast.Client(address, **defaults | options)

    def answers():
        try:
            return client.list("aliases") is not None
        except PreconditionError:
            return False

    eventually(answers)
    return client


def bucket_of(stack, name):
    """A bucket on the stack's store, reached as its servers reach theirs."""
    server = stack.containers[stack.servers[0]]
    settings = {key: stack.localised(server, text) for key, text in server.variables.items()}
    access = (settings[f"ORTHOCAST_S3_{key}"] for key in ("ENDPOINT", "ACCESS_KEY", "SECRET_KEY"))
    return S3Store(name, *access, authority=settings.get("ORTHOCAST_S3_CA"))


def check_routes(stack):
    """Every method reaches a server that has it: only that one would ask for a key."""
    with closing(Channel(stack.address("gateway", 50051), None)) as channel:
        for service in load_services().values():
            for request in service.handlers:
                with pytest.raises(AuthenticationError):
                    channel.call(request(), timeout=120, patience=120)


class Work:
    """Each job takes a client, and asserts that its answer is exactly the local one."""

    def __init__(self, compendium, model):
        self.compendium, self.model = compendium, model
        self.experiment = experiment(seed=9)
        index = orthocast.build_index(simulated_records())
        standards = lineages.standards(range(20))
        self._calls = {
            "effects": lambda side: side.effects(self.experiment),
            "predict": lambda side: side.predict(self.experiment),
            "explain": lambda side: side.explain(self.experiment.index[0], self.experiment),
            "applicability": lambda side: side.applicability(self.experiment),
            "match": lambda side: side.match(text="colitis", index=index),
            "lineage": lambda side: side.lineage(lineages.tissue(), standards),
        }
        self._local = {verb: call(orthocast) for verb, call in self._calls.items()}
        self.verbs = list(self._calls)

    def ask(self, client, verb):
        answer, local = self._calls[verb](client), self._local[verb]
        if isinstance(local, pd.DataFrame):
            pd.testing.assert_frame_equal(answer, local, check_exact=True)
        else:
            assert answer == local

    def train(self, client):
        assert MODEL.pack(client.train(self.compendium)) == MODEL.pack(self.model)

    def from_bucket(self, stack):
        """Prediction has to ask ingestion for this input. The stack needs INPUT_BUCKETS."""
        bucket = bucket_of(stack, "exports")
        bucket.create()
        bucket.put("colitis.tsv", self.experiment.to_csv(sep="\t").encode())
        with connect(stack, project="lims") as client:
            assert client.predict("s3://exports/colitis.tsv").equals(self._local["predict"])

    def end_to_end(self, client):
        """Every service, and a prediction by a model that the deployment trained."""
        for verb in self.verbs:
            self.ask(client, verb)
        self.train(client)
        (trained,) = client.list("models")
        client.set_alias("production", trained["name"])
        pd.testing.assert_frame_equal(
            client.predict(self.experiment, model="production"),
            orthocast.predict(self.experiment, model=self.model),
            check_exact=True,
        )
