"""The usage, quota and retention of projects, and erasing one."""

from collections import Counter
from collections.abc import Iterator

from google.protobuf.empty_pb2 import Empty

from orthocast.errors import AccessError, ConflictError, InputError, PreconditionError
from orthocast.store.objects import Store
from orthocast.store.policies import Policy, policy_key
from orthocast.store.records import Records, member_at, not_found
from orthocast.v1 import projects_pb2 as pb
from orthocast.v1.access_pb2 import ROLE_ADMIN
from orthocast.wire.collections import COLLECTIONS, checked
from orthocast_services.runtime.call import Call
from orthocast_services.runtime.callers import EVERY_PROJECT
from orthocast_services.runtime.names import parse
from orthocast_services.runtime.paging import page
from orthocast_services.runtime.service import Service
from orthocast_services.upkeep.collection import Collection
from orthocast_services.upkeep.contents import Contents, projects_in

MAX_KEEP_DAYS = 36_500
SWEEPS = 10


def list_projects(call: Call, request: pb.ListProjectsRequest) -> pb.ListProjectsResponse:
    store = call.process.store

    def described(after: str) -> Iterator[pb.Project]:
        names = (name for name in projects_in(store) if name > f"projects/{after}")
        return (project for name in names if (project := _project(store, name)).objects)

    projects, token = page(request, described)
    return pb.ListProjectsResponse(projects=projects, next_page_token=token)


def get_project(call: Call, request: pb.GetProjectRequest) -> pb.Project:
    if not (project := _project(call.process.store, _checked(request.name))).objects:
        raise not_found(request.name)
    return project


def update_project(call: Call, request: pb.UpdateProjectRequest) -> pb.Project:
    name = _for_operator(call, request.name)
    for collection in request.keep_days.keys() - {"operations"}:
        checked(collection)
    if request.max_bytes < 0 or any(
        not 0 <= n <= MAX_KEEP_DAYS for n in request.keep_days.values()
    ):
        raise InputError(
            "BAD_POLICY", f"A quota is not negative, and days are from 0 to {MAX_KEEP_DAYS:,}."
        )

    def change(old: Policy | None) -> Policy:
        policy = old or Policy()
        days = policy.keep_days | dict(request.keep_days)
        return policy.changed(
            max_bytes=request.max_bytes if request.HasField("max_bytes") else policy.max_bytes,
            keep_days={collection: days[collection] for collection in days if days[collection]},
        )

    policy = _policies(call.process.store).update(policy_key(name), change)
    call.envelope.logged["result"] = policy.model_dump()
    return _project(call.process.store, name)


def collect_project(call: Call, request: pb.CollectProjectRequest) -> pb.CollectProjectResponse:
    collection = Collection(call.process, _checked(request.name))
    call.envelope.logged["deleted"] = collection.expired
    collection.run()
    return pb.CollectProjectResponse(expired=collection.expired, leftovers=collection.leftovers)


def delete_project(call: Call, request: pb.DeleteProjectRequest) -> Empty:
    name, store = _for_operator(call, request.name), call.process.store
    if not request.force:
        project = _project(store, name)
        artifacts = sum(usage.artifacts for usage in project.usage.values())
        raise PreconditionError(
            "NEEDS_FORCE",
            f"{name} holds {artifacts:,} artifacts in {project.size_bytes:,} bytes; use `force` "
            "to erase it for good.",
        )
    removed = sum(store.clear(f"{name}/{writers}") for writers in ("keys", "operations"))
    for _ in range(SWEEPS):  # calls that were under way may still write
        for found in list(store.walk("queue")):
            if member_at(found.key).startswith(f"{name}/"):
                store.remove(found.key)
        if not (swept := store.clear(name)):
            if not removed:
                raise not_found(name)
            call.envelope.logged["deleted"] = [name]
            return Empty()
        removed += swept
    raise ConflictError("STILL_IN_USE", f"Others keep writing to {name}; stop them, and repeat.")


def _checked(text: str) -> str:
    if parse(text).collection:
        raise InputError("BAD_NAME", f"{text} is not a name like projects/PROJECT.")
    return text


def _for_operator(call: Call, text: str) -> str:
    """A project's own admin must not lift its quota, nor erase the key that a retry needs."""
    name = _checked(text)
    if call.caller.roles.get(EVERY_PROJECT) != ROLE_ADMIN:
        raise AccessError("OPERATOR_REQUIRED", "This needs the role admin in every project.")
    return name


def _policies(store: Store) -> Records[Policy]:
    return Records(store, Policy, disposable=True)


def _project(store: Store, name: str) -> pb.Project:
    contents = Contents(store, name)
    sizes: Counter[str] = Counter()
    for archive in contents.archives:
        sizes[archive.digest] += archive.size
    digests = {
        collection: sizes.keys() & {name.rpartition("/")[2] for name in contents.names(collection)}
        for collection in COLLECTIONS
    }
    policy = _policies(store).find(policy_key(name)) or Policy()
    return pb.Project(
        name=name,
        size_bytes=sizes.total(),
        objects=len(contents.objects),
        usage={
            collection: pb.Usage(artifacts=len(held), size_bytes=sum(sizes[each] for each in held))
            for collection, held in digests.items()
            if held
        },
        max_bytes=policy.max_bytes,
        keep_days=policy.keep_days,
    )


SERVICE = Service(
    {
        pb.ListProjectsRequest: list_projects,
        pb.GetProjectRequest: get_project,
        pb.UpdateProjectRequest: update_project,
        pb.CollectProjectRequest: collect_project,
        pb.DeleteProjectRequest: delete_project,
    }
)
