"""Every route is found from the table, so a new one is covered unasked."""

import socket

import pytest
from google.protobuf.message_factory import GetMessageClass

from orthocast.verbs import VERBS
from orthocast.wire.channel import method_taking
from orthocast.wire.requests import message_types
from orthocast.wire.roles import ROLES, includes, role_named
from orthocast_services.http.app import api_routes
from orthocast_services.runtime.access import role_for
from tests.servers import ADMIN_KEY, Http, eventually, server_in_process
from tests.services.test_access import METHODS

ROUTES = api_routes()
every_route = pytest.mark.parametrize(
    "route", ROUTES, ids=lambda each: f"{each.method} {each.path}"
)


def call(server, route, key):
    path = route.path.format(project="http", collection="effects", id="some")
    return Http(server, "", key).request(route.method, path)


def reason_of(response):
    return response.json()["error"]["reason"] if response.status >= 400 else None


@pytest.fixture(scope="module")
def keys(server):
    def key(project, role):
        return server.client(project=project).create_key(role)["secret"]

    return {role: key("http", role) for role in ROLES} | {"outsider": key("elsewhere", "admin")}


def test_every_method_has_a_route():
    """A verb with several methods has one route."""
    served = {route.message for route in ROUTES}
    served |= {message for route in VERBS.values() for message in message_types(route)}
    assert [m.name for m in METHODS if GetMessageClass(m.input_type) not in served] == []


@every_route
def test_a_request_without_a_valid_credential_is_refused_and_audited(server, route):
    for key in "", "wrong":
        response = call(server, route, key)
        assert (response.status, response.headers["www-authenticate"]) == (401, "Bearer")
    (line,) = server.log(request_id=response.headers["x-request-id"])
    assert (line["method"], line["audit"]) == (method_taking(route.message).name, True)


@every_route
def test_an_admin_of_another_project_is_refused(server, keys, route):
    assert call(server, route, keys["outsider"]).status == 403


@every_route
@pytest.mark.parametrize("role", ROLES)
def test_only_the_declared_role_and_those_above_it_get_through(server, keys, route, role):
    reason = reason_of(call(server, route, keys[role]))
    assert reason not in ("NO_SUCH_ROUTE", "FAULT", "NO_ACCESS_RULE")
    is_for_operators = route.message.__name__.startswith(
        ("ListProjects", "UpdateP", "DeleteProject")
    )
    is_allowed = includes(role_named(role), role_for(route.message)) and not is_for_operators
    assert (reason in ("ROLE_REQUIRED", "OPERATOR_REQUIRED")) == (not is_allowed)


def test_a_reader_cannot_store_a_file_by_way_of_a_verb_that_only_reads(server, keys, matrix):
    response = Http(server, "projects/http", keys["reader"]).post(":applicability", file=matrix)
    assert reason_of(response) == "ROLE_REQUIRED"
    assert server.client(project="http").list("datasets") == []


@pytest.mark.parametrize(
    ("verb", "option"),
    [
        *(("translate", name) for name in ("file", "samples", "platform", "model", "genes")),
        *(("translate", name) for name in ("lineage", "gene_sets")),
        *(("build_index", "file"), ("build_compendium", "file"), ("train", "compendium")),
    ],
)
def test_no_text_is_taken_for_a_path(http, matrix, verb, option):
    fields = {"file": matrix, "report": "true"} if verb == "translate" else {}
    response = http.post(f":{verb}", **fields | {option: str(matrix)})
    assert reason_of(response) in ("BAD_NAME", "BAD_OPTION")


def test_a_path_among_an_experiments_files_is_not_opened(http, matrix):
    assert reason_of(http.post(":effects", file=[matrix, str(matrix)])) == "BAD_OPTION"


def test_no_path_in_a_table_of_studies_is_opened(http, client, matrix, tmp_path):
    table = tmp_path / "studies.tsv"
    table.write_text(f"id\tspecies\tdisease\tfile\na\tmouse\tx\t{matrix}\n")
    operation = http.post(":build_compendium", file=table).json()["name"]
    done = http.request("POST", f"/v1/{operation}:wait").json()
    assert "not a name" in done["error"]["message"]
    assert client.list("datasets") == []


def test_an_open_server_refuses_a_foreign_host_or_origin(tmp_path):
    with server_in_process(tmp_path, http_listen="127.0.0.1:0") as server:
        http, own = Http(server, "projects/default", ""), server.ready["http_listen"]

        def reason(**headers):
            return reason_of(http.request("GET", "/datasets", headers=headers))

        assert reason() is reason(origin=f"http://{own}") is reason(host="localhost:80") is None
        for headers in (
            {"host": "rebound.example"},
            {"host": "127.0.0.1.example"},
            {"origin": "https://page.example"},
            {"origin": "http://localhost:1"},
            {"origin": "null"},
        ):
            assert reason(**headers) == "FOREIGN_ORIGIN"


def test_http_is_off_unless_it_is_asked_for(tmp_path):
    with server_in_process(tmp_path) as server:
        assert not server.ready["http_listen"]


def start_upload(server, length):
    host, port = server.ready["http_listen"].split(":")
    connection = socket.create_connection((host, int(port)), timeout=60)
    connection.sendall(
        f"POST /v1/projects/slow:translate HTTP/1.1\r\nHost: localhost\r\n"
        f"Authorization: Bearer {ADMIN_KEY}\r\nContent-Length: {length}\r\n"
        "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
        '--b\r\nContent-Disposition: form-data; name="file"; filename="a.tsv"\r\n\r\ngene'.encode()
    )
    return connection


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    with start_upload(server, 2**40) as connection:
        assert connection.recv(12) == b"HTTP/1.1 429"


def test_an_upload_that_stalls_or_is_cut_off_is_ended_and_not_stored(tmp_path):
    with server_in_process(tmp_path, http_listen="127.0.0.1:0", idle_seconds=0.5) as server:
        with start_upload(server, 1000) as connection:
            assert connection.recv(12) == b"HTTP/1.1 499"
        assert server.log(reason="IDLE_STREAM")
        start_upload(server, 1000).close()
        eventually(lambda: server.log(reason="CANCELLED"))
        assert server.client(project="slow").list("datasets") == []


def test_a_request_is_counted_as_its_method_is(server, http):
    http.request("GET", "/aliases/absent")
    assert 'grpc_code="NOT_FOUND",grpc_method="GetAlias"' in server.probe("/metrics").data.decode()
