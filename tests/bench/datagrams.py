"""Sends lines as Unix datagrams, many to a system call, so that Python is not what is measured."""

import ctypes
import errno
import os
import socket

from usage import LIBC
from workload import Workload


class Vector(ctypes.Structure):
    """struct iovec"""

    _fields_ = (("base", ctypes.c_void_p), ("length", ctypes.c_size_t))


class Header(ctypes.Structure):
    """struct msghdr"""

    _fields_ = (
        ("name", ctypes.c_void_p),
        ("name_length", ctypes.c_uint),
        ("vectors", ctypes.c_void_p),
        ("vector_count", ctypes.c_size_t),
        ("control", ctypes.c_void_p),
        ("control_length", ctypes.c_size_t),
        ("flags", ctypes.c_int),
    )


class Message(ctypes.Structure):
    """struct mmsghdr"""

    _fields_ = (("header", Header), ("sent", ctypes.c_uint))


class Datagrams:
    """A datagram for each line, without its newline, laid out before any clock starts."""

    def __init__(self, workload: Workload) -> None:
        self._text = ctypes.create_string_buffer(workload.text)
        self._vectors = (Vector * workload.count)()
        self._messages = (Message * workload.count)()
        for number, (vector, message) in enumerate(zip(self._vectors, self._messages, strict=True)):
            start, end = workload.starts[number : number + 2]
            vector.base, vector.length = ctypes.addressof(self._text) + start, end - start - 1
            message.header.vectors, message.header.vector_count = ctypes.addressof(vector), 1

    def send(self, sender: socket.socket) -> None:
        """The socket must be connected, and must block."""
        done = 0
        while left := len(self._messages) - done:
            sent = LIBC.sendmmsg(sender.fileno(), ctypes.byref(self._messages[done]), left, 0)
            if sent < 0 and (error := ctypes.get_errno()) != errno.EINTR:
                raise OSError(error, os.strerror(error))
            done += max(sent, 0)
