"""curl, R and a generated client, as docs/http.md shows them."""

import json
import os
import re
import ssl
import subprocess

import pandas as pd
import pytest
import trustme
import urllib3
from openapi_spec_validator import validate

import orthocast
from tests.prerequisites import ROOT, program
from tests.servers import ADMIN_KEY, server_in_process

GENERATED = """
import sys
from orthocast_client import AuthenticatedClient
from orthocast_client.api.verbs import translate
from orthocast_client.models import TranslateBody
from orthocast_client.types import File

with open(sys.argv[3], "rb") as matrix:
    body = TranslateBody(file=[File(matrix, "colitis.tsv")], tissue="colon")
    result = translate.sync("generated", client=AuthenticatedClient(*sys.argv[1:3]), body=body)
print(result.rows[0]["human_symbol"], len(result.rows))
"""


@pytest.fixture
def run(http, tmp_path):
    variables = {
        "ORTHOCAST_URL": http.url,
        "ORTHOCAST_API_KEY": ADMIN_KEY,
        "ORTHOCAST_PROJECT": http.parent.removeprefix("projects/"),
    }

    def output(*command):
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return output


def test_the_curl_commands_of_the_manual_run(run, http, cli, tmp_path):
    program("curl")
    cli("demo", "--inputs", tmp_path)
    blocks = re.findall(r"```bash\n(.*?)```", (ROOT / "docs" / "http.md").read_text(), re.DOTALL)
    run("bash", "-euc", "".join(blocks))
    expected = orthocast.predict(tmp_path / "simulated_colitis.tsv", tissue="colon")
    assert list(pd.read_table(tmp_path / "human.tsv")["human_symbol"]) == list(
        expected["human_symbol"]
    )
    assert json.loads((tmp_path / "found.json").read_text())["artifacts"]


@pytest.mark.parametrize(
    "headers",
    [("log2FoldChange", "stat", "pvalue", "padj"), ("logFC", "t", "P.Value", "adj.P.Val")],
    ids=["DESeq2", "limma"],
)
def test_r_sends_a_result_and_gets_a_data_frame(run, matrix, tmp_path, headers):
    table = orthocast.effects(matrix).set_index("symbol")[
        ["log2fc", "statistic", "pvalue", "qvalue"]
    ]
    table.set_axis(headers, axis=1).round(10).to_csv(tmp_path / "results.csv")
    script = f"""
        source("{ROOT}/examples/r/orthocast.R")
        results <- read.csv("results.csv", row.names = 1)
        human <- orthocast_translate(results, tissue = "colon")
        write.csv(human, "human.csv", row.names = FALSE)
        cat(attr(human, "applicability")$verdict, "")
        tryCatch(orthocast_translate(head(results, 50)), error = function(e) cat(format(e)))
    """
    verdict, error = run(program("Rscript"), "-e", script).split(maxsplit=1)
    expected, got = (
        orthocast.predict(tmp_path / "results.csv", tissue="colon"),
        pd.read_csv(tmp_path / "human.csv"),
    )
    assert list(got) == list(expected)
    assert list(got["prediction"]) == pytest.approx(list(expected["prediction"]), abs=1e-6)
    assert verdict == expected.attrs["applicability"]["verdict"]
    assert "3,000" in error


def test_a_client_generated_from_the_valid_document_translates(run, http, matrix, tmp_path):
    document = http.request("GET", "/openapi.json").json()
    validate(document)
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    (tmp_path / "config.yml").write_text("post_hooks: []")
    generator = os.path.realpath(program("openapi-python-client"))
    options = "--path", "openapi.json", "--config", "config.yml", "--meta", "none"
    run(generator, "generate", *options, "--output-path", "orthocast_client")
    python = generator.replace("bin/openapi-python-client", "bin/python")
    expected = orthocast.predict(matrix, tissue="colon")
    printed = run(python, "-c", GENERATED, http.url, ADMIN_KEY, matrix)
    assert printed.split() == [expected["human_symbol"][0], str(len(expected))]


def test_https_asks_for_a_client_certificate_and_follows_a_renewed_one(tmp_path):
    old, new = trustme.CA(), trustme.CA()
    files = {name: tmp_path / name for name in ("tls_cert", "tls_key", "tls_client_ca")}

    def issue(authority):
        certificate = authority.issue_cert("127.0.0.1")
        certificate.cert_chain_pems[0].write_to_path(files["tls_cert"])
        certificate.private_key_pem.write_to_path(files["tls_key"])

    def status(trusting, *, as_client_of):
        trusting.configure_trust(context := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
        as_client_of.issue_cert("lims").configure_cert(context)
        url = f"https://{server.ready['http_listen']}/openapi.json"
        return urllib3.PoolManager(ssl_context=context).request("GET", url, retries=False).status

    issue(old)
    old.cert_pem.write_to_path(files["tls_client_ca"])
    with server_in_process(tmp_path, http_listen="127.0.0.1:0", **files) as server:
        assert status(old, as_client_of=old) == 200
        with pytest.raises(urllib3.exceptions.HTTPError):
            status(old, as_client_of=new)
        issue(new)
        assert status(new, as_client_of=old) == 200
