"""The compiled loops of Hart's condensing and of DROP3.

`columns` holds the points with a line per attribute, so that the distances from one row to all others vectorise.
Distances are squared. Of equally near rows, the earlier counts as nearer.
"""

import numpy as np

from ...arrays import Floats, Ints, Mask
from ...runtime.compiled import compiled

_SPARE_NEIGHBOURS = 48
"""Listed beyond those that vote, so that the removal of a neighbour seldom calls for a new search."""
_NONE = -1


@compiled
def _distances_from(columns: Floats, row: int) -> Floats:
    distances = np.zeros(columns.shape[1], np.float32)
    for attribute in range(len(columns)):
        values = columns[attribute]
        own = values[row]
        for other in range(len(values)):
            difference = values[other] - own
            distances[other] += difference * difference
    return distances


@compiled
def condense(columns: Floats, classes: Ints, order: Ints) -> Mask:
    """Go through the rows in `order`, keeping each that the nearest kept row misclassifies, until a pass keeps none."""
    is_kept = np.zeros(len(classes), np.bool_)
    nearest_distance = np.full(len(classes), np.inf, np.float32)
    nearest_class = np.full(len(classes), _NONE)
    has_grown = True
    while has_grown:
        has_grown = False
        for row in order:
            if is_kept[row] or nearest_class[row] == classes[row]:
                continue
            is_kept[row] = True
            has_grown = True
            distances = _distances_from(columns, row)
            for other in range(len(classes)):
                if distances[other] < nearest_distance[other]:
                    nearest_distance[other] = distances[other]
                    nearest_class[other] = classes[row]
    return is_kept


@compiled
def _list_nearest(distances: Floats, row: int, is_kept: Mask, nearest: Ints) -> None:
    """Fill `nearest` with the other kept rows, from the nearest on, and then with `_NONE`."""
    nearest[:] = _NONE
    listed = np.full(len(nearest), np.inf, np.float32)
    for other in range(len(distances)):
        if distances[other] < listed[-1] and is_kept[other] and other != row:
            place = len(nearest) - 1
            while place > 0 and listed[place - 1] > distances[other]:
                listed[place] = listed[place - 1]
                nearest[place] = nearest[place - 1]
                place -= 1
            listed[place] = distances[other]
            nearest[place] = other


@compiled
def _strike_removed(nearest: Ints, is_kept: Mask) -> None:
    """Close up a list of neighbours over those that are no longer kept."""
    count = 0
    for place in range(len(nearest)):
        neighbour = nearest[place]
        nearest[place] = _NONE
        if neighbour != _NONE and is_kept[neighbour]:
            nearest[count] = neighbour
            count += 1


@compiled
def _vote(nearest: Ints, classes: Ints, voter_count: int, without: int) -> int:
    """The commonest class of the first neighbours other than `without`. A tie goes to the nearer."""
    voters = np.empty(voter_count, np.int64)
    count = 0
    for neighbour in nearest[: voter_count + 1]:
        if neighbour != without and count < voter_count:
            voters[count] = classes[neighbour]
            count += 1
    winner = _NONE
    most_votes = 0
    for candidate in voters:
        votes = 0
        for voter in voters:
            votes += voter == candidate
        if votes > most_votes:
            winner = int(candidate)
            most_votes = votes
    return winner


@compiled
def drop_unneeded(columns: Floats, classes: Ints, voter_count: int) -> Mask:
    """DROP3 after its noise filter: remove each row without which as many of its associates are classified rightly.

    A row's associates are the rows, kept or not, that have it among their `voter_count + 1` nearest kept rows. Each
    such bond is a link, numbered `associate * width + i`, and the links to one row form a chain. Rows farthest from
    another class are tried first. A class's last row stays.
    """
    count = len(classes)
    width = voter_count + 1
    is_kept = np.ones(count, np.bool_)
    nearest = np.empty((count, width + _SPARE_NEIGHBOURS), np.int32)
    enemy_distance = np.full(count, np.inf)
    first_link = np.full(count, _NONE)
    next_link = np.empty(count * width, np.int64)
    kept_of_class = np.zeros(classes.max() + 1, np.int64)
    for row in range(count):
        kept_of_class[classes[row]] += 1
        distances = _distances_from(columns, row)
        _list_nearest(distances, row, is_kept, nearest[row])
        for other in range(count):
            if distances[other] < enemy_distance[row] and classes[other] != classes[row]:
                enemy_distance[row] = distances[other]
        for place in range(width):
            next_link[row * width + place] = first_link[nearest[row, place]]
            first_link[nearest[row, place]] = row * width + place

    kept_count = count
    for row in np.argsort(-enemy_distance, kind="mergesort"):
        if kept_count <= width + 1:  # Any fewer, and a kept row would run out of neighbours.
            break
        gain = 0
        link = first_link[row]
        while link != _NONE:
            associate = link // width
            gain += _vote(nearest[associate], classes, voter_count, row) == classes[associate]
            gain -= _vote(nearest[associate], classes, voter_count, _NONE) == classes[associate]
            link = next_link[link]
        if gain < 0 or kept_of_class[classes[row]] == 1:
            continue
        is_kept[row] = False
        kept_count -= 1
        kept_of_class[classes[row]] -= 1
        link = first_link[row]
        while link != _NONE:  # Each associate's link moves to the neighbour that takes the row's place.
            associate = link // width
            _strike_removed(nearest[associate], is_kept)
            if nearest[associate, voter_count] == _NONE:
                _list_nearest(_distances_from(columns, associate), associate, is_kept, nearest[associate])
            newcomer = nearest[associate, voter_count]
            following = next_link[link]
            next_link[link] = first_link[newcomer]
            first_link[newcomer] = link
            link = following
    return is_kept
