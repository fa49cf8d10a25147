"""Pooling human contrasts, so that a model holds responses and never one study's values."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from orthocast.science.arrays import Floats, Ints, Mask
from orthocast.science.translate.responses import Responses
from orthocast.science.translate.studies import Studies, evenly

MOST_RESPONSES = 200  # bounds a model's size and a prediction's time
MOST_FACTORS = 256  # of a tissue's covariation
HALF_SMOOTHING = 10  # the factors of covariation at which smoothing has half its weight


def pool_responses(studies: Studies) -> Responses:
    pools = _pools(studies)
    effects, tails = np.array([_pooled(studies, rows) for rows in pools]).swapaxes(0, 1)
    members = []
    for response, rows in enumerate(pools):
        designs = np.where(studies.is_disease[rows], "disease", "treatment")
        labels = Counter(zip(studies.disease[rows], designs, studies.tissue[rows], strict=True))
        members += [(response, *map(str, key), n / len(rows)) for key, n in labels.most_common()]
    table = pd.DataFrame(members, columns=["response", "disease", "design", "tissue", "share"])
    smoothed = _smoothed(effects, table, studies)
    return Responses(table, smoothed.astype(np.float16), tails.astype(np.float16))


def _pools(studies: Studies) -> list[Ints]:
    """Each disease in each tissue. Those that one study has join those that they most resemble."""
    by_label = defaultdict(list)
    for row in np.flatnonzero(studies.humans):
        by_label[studies.disease[row], studies.tissue[row]].append(row)
    groups = sorted(by_label.values(), key=lambda rows: -len(set(studies.study[rows])))
    groups, surplus = groups[:MOST_RESPONSES], groups[MOST_RESPONSES:]
    directions = np.array([_direction(studies, rows) for rows in groups])
    for rows in surplus:
        groups[np.argmax(directions @ _direction(studies, rows))] += rows

    firsts = [rows[0] for rows in groups]
    tissue = np.where(studies.is_disease[firsts], studies.tissue[firsts], "")
    pool = _join_lone(
        is_lone=np.array([not studies.are_independent(np.array(rows)) for rows in groups]),
        likeness=directions @ directions.T,
        is_independent=studies.study[firsts, None] != studies.study[firsts],
        is_near=(tissue[:, None] == tissue) & (tissue != ""),
    )
    return [
        np.concatenate([groups[at] for at in np.flatnonzero(pool == n)]) for n in np.unique(pool)
    ]


def _join_lone(is_lone: Mask, likeness: Floats, is_independent: Mask, is_near: Mask) -> Ints:
    """Each group's pool. Lone groups pair off, the most alike first, and the rest join a pool.

    Diseases of one tissue go together first, since its usual response is made of their pools.
    """
    pool = np.arange(len(is_lone))
    for allowed in is_near, np.ones_like(is_near):
        ones, others = np.nonzero(np.triu(np.outer(is_lone, is_lone) & is_independent & allowed))
        for at in np.argsort(-likeness[ones, others], kind="stable"):
            if is_lone[ones[at]] and is_lone[others[at]]:
                is_lone[[ones[at], others[at]]], pool[others[at]] = False, ones[at]
        hosts = allowed & ~is_lone
        guests = is_lone & hosts.any(axis=1)
        pool[guests] = pool[np.where(hosts, likeness, -np.inf)[guests].argmax(axis=1)]
        is_lone[guests] = False
    return pool


def _direction(studies: Studies, rows: list[np.intp]) -> Floats:
    total: Floats = np.sum(
        [studies.profile(row).response for row in evenly(np.array(rows), 20)], axis=0
    )
    return total / (np.linalg.norm(total) or 1)


def _pooled(studies: Studies, rows: Ints) -> Floats:
    """The mean response and tails over studies: (2, orthologs), zero unless two measured a gene."""
    genes = len(studies.compendium.orthologs)
    sums, count = np.zeros((2, genes), np.float32), np.zeros(genes, np.float32)
    for study in np.unique(studies.study[rows]):
        profiles = [studies.profile(row) for row in rows[studies.study[rows] == study]]
        measured = np.sum([profile.measured for profile in profiles], axis=0, dtype=np.float32)
        sums += np.sum([(p.response, p.tails) for p in profiles], axis=0) / np.maximum(measured, 1)
        count += measured > 0
    return sums * (count >= 2) / np.maximum(count, 1)


def _smoothed(effects: Floats, members: pd.DataFrame, studies: Studies) -> Floats:
    """Add to each disease its product with its tissue's gene covariance, and keep its length.

    Disease moves genes along the axes on which a tissue's samples already differ, such as its mix
    of cells. The product keeps that part of a response, and drops the noise of single genes.
    """
    products, evidence = np.zeros_like(effects), np.zeros((len(effects), 1), np.float32)
    response, design, site, share = (
        members[name].to_numpy() for name in ("response", "design", "tissue", "share")
    )
    for tissue in np.unique(site[design == "disease"]):
        within = studies.humans & (studies.tissue == tissue)
        if not tissue or not studies.are_independent(np.flatnonzero(within)):
            continue
        factors = studies.covariation(within, MOST_FACTORS)
        is_local = (design == "disease") & (site == tissue)
        shares = np.bincount(response, share * is_local).astype(np.float32)
        at = np.flatnonzero(shares)
        # Where a response is blank, the product alone would be left, and so must pool two studies.
        sources = np.intersect1d(np.flatnonzero(within), studies.compendium.covariation_study)
        is_pooled = (effects[at] != 0) | studies.poolable_genes(sources)
        products[at] += shares[at, None] * (effects[at] @ factors.T) @ factors * is_pooled
        evidence[at] += shares[at, None] * len(factors)
    weight = evidence / (evidence + HALF_SMOOTHING)
    return _as_long_as(effects + weight * _as_long_as(products, effects), effects)


def _as_long_as(rows: Floats, others: Floats) -> Floats:
    lengths, wanted = (np.linalg.norm(each, axis=1, keepdims=True) for each in (rows, others))
    scaled: Floats = rows * (wanted / np.maximum(lengths, 1e-12))
    return scaled
