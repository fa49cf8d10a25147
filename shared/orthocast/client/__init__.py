"""Orthocast's verbs, run on a server."""

import orthocast
from orthocast.client import keys, operations, projects, resources
from orthocast.client.context import OnServer
from orthocast.client.session import Session


class Client(Session):
    """Has the verbs of the `orthocast` module, with the same arguments and results.

    Wherever a verb takes a file, it also takes the name of an artifact on the server, such as
    "projects/default/datasets/…". Files are uploaded, and results stay in the project.
    """

    applicability = OnServer(lambda: orthocast.applicability)
    atlas = OnServer(lambda: orthocast.atlas)
    batch = OnServer(lambda: orthocast.batch)
    build_atlas = OnServer(lambda: orthocast.build_atlas)
    build_compendium = OnServer(lambda: orthocast.build_compendium)
    build_index = OnServer(lambda: orthocast.build_index)
    compare = OnServer(lambda: orthocast.compare)
    contrasts = OnServer(lambda: orthocast.contrasts)
    correlated_genes = OnServer(lambda: orthocast.correlated_genes)
    demo = OnServer(lambda: orthocast.demo)
    effects = OnServer(lambda: orthocast.effects)
    evaluate = OnServer(lambda: orthocast.evaluate)
    explain = OnServer(lambda: orthocast.explain)
    fetch = OnServer(lambda: orthocast.fetch)
    lineage = OnServer(lambda: orthocast.lineage)
    match = OnServer(lambda: orthocast.match)
    cell_types = OnServer(lambda: orthocast.cell_types)
    pathways = OnServer(lambda: orthocast.pathways)
    predict = OnServer(lambda: orthocast.predict)
    predict_many = OnServer(lambda: orthocast.predict_many)
    rescue = OnServer(lambda: orthocast.rescue)
    suggest_pairs = OnServer(lambda: orthocast.suggest_pairs)
    targets = OnServer(lambda: orthocast.targets)
    train = OnServer(lambda: orthocast.train)
    validate = OnServer(lambda: orthocast.validate)

    upload = resources.upload
    list = resources.list_collection
    get = resources.get
    delete = resources.delete
    set_alias = resources.set_alias
    wait = operations.wait
    cancel = operations.cancel
    create_key = keys.create_key
    revoke_key = keys.revoke_key
    update_project = projects.update_project
    collect_project = projects.collect_project
    erase_project = projects.erase_project
