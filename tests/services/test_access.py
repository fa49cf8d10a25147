"""Every method of the API is found from its descriptor, so a new one is covered unasked."""

import pkgutil
from datetime import timedelta
from importlib import import_module

import grpc
import pytest
from google.longrunning import operations_pb2
from google.protobuf.message_factory import GetMessageClass
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest

import orthocast.v1
from orthocast.errors import (
    AccessError,
    AuthenticationError,
    InputError,
    NotFoundError,
    OrthocastError,
    PreconditionError,
)
from orthocast.v1.access_pb2 import ROLE_READER
from orthocast.v1.artifacts_pb2 import GetArtifactRequest
from orthocast.v1.effects_pb2 import CreateEffectsRequest
from orthocast.v1.keys_pb2 import CreateKeyRequest
from orthocast.wire.roles import ROLES, includes, role_named
from orthocast_services.runtime.access import admit, role_for
from orthocast_services.runtime.callers import Caller
from tests.servers import server_in_process

MODULES = [
    operations_pb2,
    *(import_module(f"orthocast.v1.{m.name}") for m in pkgutil.iter_modules(orthocast.v1.__path__)),
]
METHODS = [
    method
    for module in MODULES
    for service in module.DESCRIPTOR.services_by_name.values()
    for method in service.methods
]
every_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)


def request_in(project, method):
    request = GetMessageClass(method.input_type)
    if "parent" in method.input_type.fields_by_name:
        return request(parent=f"projects/{project}")
    if method.name == "ListProjects":
        return request()
    return request(name=f"projects/{project}/datasets/some")


@pytest.fixture(scope="module")
def holders(server):
    """A client for each role in the project "ours", and for an admin of another."""

    def holder(project, role):
        return server.client(api_key=server.client(project=project).create_key(role)["secret"])

    return {role: holder("ours", role) for role in ROLES} | {"outsider": holder("theirs", "admin")}


@every_method
def test_a_call_without_a_valid_credential_is_refused_and_audited(server, method):
    for key in "", "wrong", f"ock.ours.some.{'0' * 64}":
        with server.client(api_key=key) as stranger, pytest.raises(AuthenticationError):
            stranger.call(request_in("ours", method))
    assert server.log(method=method.name, code="UNAUTHENTICATED", audit=True)


@every_method
def test_an_admin_of_another_project_is_refused(holders, method):
    with pytest.raises(AccessError):
        holders["outsider"].call(request_in("ours", method))


@every_method
@pytest.mark.parametrize("role", ROLES)
def test_only_the_declared_role_and_those_above_it_get_through(holders, method, role):
    request = request_in("ours", method)
    try:
        holders[role].call(request)
        reason = None
    except OrthocastError as error:
        reason = error.reason
    assert reason not in ("NOT_SERVED", "FAULT", "NO_ACCESS_RULE")
    # It takes the role in every project to list them.
    may = includes(role_named(role), role_for(type(request))) and method.name != "ListProjects"
    assert (reason == "ROLE_REQUIRED") == (not may)


@every_method
def test_a_method_that_changes_something_needs_more_than_a_reader(method):
    reads = method.name.startswith(("Get", "List", "Wait", "Read", "Download"))
    changes = "request_id" in method.input_type.fields_by_name or method.name.startswith(
        ("Set", "Delete", "Cancel", "Revoke", "Update", "Collect")
    )
    is_private = "Key" in method.name or method.name == "ListProjects"
    role = role_for(GetMessageClass(method.input_type))
    assert role > ROLE_READER if changes or is_private else role == ROLE_READER or not reads


def test_a_method_with_no_rule_is_refused_to_everyone():
    with pytest.raises(AccessError, match="nobody"):
        admit(Caller("root", {"*": role_named("admin")}), HealthCheckRequest())


def test_health_is_open_and_reflection_needs_a_credential(server, holders):
    with grpc.insecure_channel(server.address) as channel:
        answer = channel.unary_unary("/grpc.health.v1.Health/Check")(b"")
    assert HealthCheckResponse.FromString(answer).status == HealthCheckResponse.SERVING
    request = ServerReflectionRequest(list_services="")
    with pytest.raises(AuthenticationError):
        server.client(api_key="").call(request)
    (answer,) = holders["reader"].call(request)
    served = {service.name for service in answer.list_services_response.service}
    assert served >= {method.containing_service.full_name for method in METHODS}


def test_a_project_cannot_tell_whether_another_holds_some_content(server, holders, matrix):
    outsider = holders["outsider"]
    name = server.client(project="ours").labelled(sample="S1").upload(matrix)
    digest = name.rpartition("/")[2]

    def answers(digest):
        for request in (
            GetArtifactRequest(name=f"projects/ours/datasets/{digest}"),
            GetArtifactRequest(name=f"projects/theirs/datasets/{digest}"),
            CreateEffectsRequest(parent="projects/theirs", dataset=digest),
            CreateEffectsRequest(
                parent="projects/theirs", dataset=f"projects/ours/datasets/{digest}"
            ),
        ):
            with pytest.raises((AccessError, NotFoundError)) as caught:
                outsider.call(request)
            yield caught.value.message.replace(digest, "")

    assert list(answers(digest)) == list(answers("0" * 64))
    theirs = server.client(project="theirs")
    copy = theirs.get(theirs.upload(matrix))
    assert copy["labels"] == {}
    assert copy["create_time"] != holders["reader"].get(name)["create_time"]


@pytest.mark.parametrize(
    "name", ["projects/ours/datasets/../../theirs/datasets/x", "projects/ours/keys/x", "layout"]
)
def test_only_the_name_of_an_artifact_reaches_the_store(holders, name):
    with pytest.raises(InputError):
        holders["admin"].download(name)


def test_a_key_works_until_it_is_revoked_or_expires(server, client):
    key = client.create_key("reader", description="LIMS", lifetime=timedelta(days=1))
    holder = server.client(api_key=key["secret"], project=client.parent.split("/")[1])
    assert holder.list("datasets") == []
    client.revoke_key(key["name"])
    with pytest.raises(AuthenticationError, match="revoked"):
        holder.list("datasets")
    expired = client.create_key("reader", lifetime=timedelta(0))
    with pytest.raises(AuthenticationError, match="expired"):
        server.client(api_key=expired["secret"]).list("datasets")


def test_a_refused_key_is_named_in_the_audit_log(server, client):
    revoked, expired = (client.create_key("reader", lifetime=timedelta(days)) for days in (1, 0))
    client.revoke_key(revoked["name"])
    for key, reason in (revoked, "KEY_REVOKED"), (expired, "KEY_EXPIRED"):
        with pytest.raises(AuthenticationError):
            server.client(api_key=key["secret"]).list("datasets")
        assert server.log(caller=key["name"], reason=reason, audit=True)


def test_whatever_gives_data_out_is_audited(server, client, matrix):
    name = client.upload(matrix)
    client.download(name), client.read(name), client.validate(name), client.get(name)
    audited = {line["method"] for line in server.log(resource=name, audit=True)}
    assert audited == {"DownloadArtifact", "ReadArtifact", "ValidateDataset"}
    client.effects(name)
    assert server.log(method="CreateEffects", read=[name])


def test_a_key_makes_none_that_outlives_it(server, client):
    brief = client.create_key("admin", lifetime=timedelta(hours=1))
    holder = server.client(api_key=brief["secret"], project=client.parent.split("/")[1])
    for lifetime in None, timedelta(days=9):
        assert holder.create_key("admin", lifetime=lifetime)["expire_time"] == brief["expire_time"]
    sooner = holder.create_key("admin", lifetime=timedelta(minutes=1))
    assert sooner["expire_time"] < brief["expire_time"]
    lasting = CreateKeyRequest(parent=client.parent, request_id="known", role=ROLE_READER)
    client.call(lasting)
    with pytest.raises(InputError, match="Another caller"):
        holder.call(lasting)


def test_a_submitter_stores_results_and_deletes_nothing(server, client, matrix):
    key = client.create_key("submitter")["secret"]
    submitter = server.client(api_key=key, project=client.parent.split("/")[1])
    submitter.effects(matrix)
    (effects,) = submitter.list("effects")
    with pytest.raises(AccessError, match="writer"):
        submitter.delete(effects["name"])


def test_a_secret_is_in_no_list_log_or_stored_file(server, client):
    random_part = client.create_key("admin")["secret"].rpartition(".")[2]
    files = [server.log_file, *(server.log_file.parent / "store" / client.parent).rglob("*")]
    assert not any(random_part in file.read_text() for file in files if file.is_file())
    assert [key["secret"] for key in client.list("keys")] == [""]


def test_a_retried_key_is_one_key_that_one_revocation_ends(server, client):
    request = CreateKeyRequest(parent=client.parent, request_id="again", role=ROLE_READER)
    first, second = client.call(request), client.call(request)
    assert [key["name"] for key in client.list("keys")] == [first.name] == [second.name]
    client.revoke_key(first.name)
    for key in first, second:
        with pytest.raises(AuthenticationError, match="revoked"):
            server.client(api_key=key.secret).list("datasets")


def test_keys_are_made_listed_and_revoked_from_the_shell(remote):
    created = remote("keys", "create", "writer", "--description", "LIMS", "--days", 30)
    assert created.out.startswith("ock.")
    assert remote("keys", "revoke", created.err.split()[1].rstrip(".")).status == 0
    row = remote("keys", "list").out.splitlines()[1].split("\t")
    assert (row[1], row[2], row[5].lower()) == ("ROLE_WRITER", "LIMS", "true")


def test_an_open_server_makes_no_keys_that_would_seem_to_protect_it(tmp_path):
    with server_in_process(tmp_path) as server, pytest.raises(PreconditionError):
        server.client().create_key("reader")
